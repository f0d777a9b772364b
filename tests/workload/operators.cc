// Each form of operator new takes 64 MiB in a function of its own. One leaks.
#include <cstdio>
#include <new>

#include "blocks.h"

struct plain {
	char bytes[65536];
};

struct alignas(4096) wide {
	char bytes[65536];
};

#define REPEATED(name, expression)             \
	SITE(name)                             \
	{                                      \
		for (int i = 0; i < 1024; i++) \
			(expression);          \
	}

extern "C" {
REPEATED(object, delete static_cast<plain *>(used(new plain)))
REPEATED(array, delete[] static_cast<char *>(used(new char[65536])))
REPEATED(aligned, delete static_cast<wide *>(used(new wide)))
REPEATED(careful,
    delete[] static_cast<wide *>(used(new (std::nothrow) wide[1])))
REPEATED(leak, used(new plain))
}

int
main()
{
	static volatile std::size_t too_much = static_cast<std::size_t>(-1) / 4;

	try {
		used(operator new(too_much));
	} catch (const std::bad_alloc &) {
		std::puts("caught");
	}
	object();
	array();
	aligned();
	careful();
	leak();
}
