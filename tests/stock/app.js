// Goes through compiled JavaScript, V8's builtins and its collector.
function fibonacci(n) {
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

for (let lap = 0; lap < 150; lap++) {
	const rows = Array.from({ length: 5000 }, (_, n) => ({ n, text: String((n * 7919) % 10007) }));
	JSON.parse(JSON.stringify(rows)).sort((a, b) => (a.text < b.text ? -1 : 1));
	fibonacci(27);
}
