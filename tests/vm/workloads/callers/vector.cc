// SPDX-License-Identifier: GPL-2.0
/* Faults below the C++ library's templates, in a vector that is large enough to be mapped. */
#include <cstdio>
#include <unistd.h>
#include <vector>

namespace shop
{
struct Cart {
	std::vector<char> items;

	__attribute__((noinline)) void fill(size_t size)
	{
		items.resize(size, 1);
		printf("{\"label\": \"vector\", \"tid\": %d, \"address\": %lu, \"count\": %zu}\n",
		       getpid(), (unsigned long)items.data() / 4096 * 4096 + 4096, size / 4096 - 1);
	}
};
}

int main()
{
	shop::Cart cart;

	cart.fill(256 << 10);
	return 0;
}
