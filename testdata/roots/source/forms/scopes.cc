// Inlined functions to which gcc gives no linkage name, and odd symbols.
#define INLINE inline __attribute__((always_inline))
#define FN __attribute__((noinline, used))
volatile int sink;
extern "C" FN int leaf(int n) { return sink += n; }

namespace net {
namespace {
struct Queue { static INLINE int pop(int n) { return leaf(n) + 1; } };
}
FN int drain(int n) { return [n]() __attribute__((always_inline)) { return Queue::pop(n) * 3; }() + 1; }
FN int drain(long n) { return sink -= n; }
}

FN int odd(int n) __asm__("\"two words; and 7\"");
FN int odd(int n) { return sink *= n; }

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define TWICE(x) JOIN(x, x)
// 375 characters, doubled five times.
#define LONG TWICE(TWICE(TWICE(TWICE(TWICE(STEM)))))
namespace wide { FN int LONG(int n) { return sink ^= n; } }

extern "C" FN void _start(void) { sink = net::drain(sink); for (;;) ; }
