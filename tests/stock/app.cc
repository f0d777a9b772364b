/* Goes through libstdc++, its exceptions and the allocator, on two threads. */
#include <algorithm>
#include <cstdio>
#include <future>
#include <map>
#include <sstream>
#include <string>
#include <vector>

static int
number_in(const std::string &text)
{
	try {
		return (std::stoi(text));
	} catch (const std::invalid_argument &) {
		return (0);
	}
}

static size_t
work()
{
	size_t sum = 0;

	for (int lap = 0; lap < 50; lap++) {
		std::map<std::string, int> counts;
		std::vector<int> numbers;

		for (int n = 0; n < 20000; n++) {
			std::ostringstream word;

			word << (n % 20 == 0 ? "x" : "") << n * 7919 % 10007;
			counts[word.str()]++;
			numbers.push_back(number_in(word.str()));
		}
		std::sort(numbers.begin(), numbers.end());
		sum += counts.size() + numbers.back();
	}
	return (sum);
}

int
main()
{
	auto other = std::async(std::launch::async, work);
	size_t own = work();

	std::printf("%zu\n", own + other.get());
}
