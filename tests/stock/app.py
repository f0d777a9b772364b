"""Goes through the interpreter, its modules in C, and zlib."""
import json
import re
import zlib


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


for _ in range(200):
    text = json.dumps([{"number": n, "text": str(n)} for n in range(2000)])
    sorted(json.loads(text), key=lambda row: row["text"])
    re.findall(r"\d+", text)
    zlib.compress(text.encode())
    fibonacci(20)
