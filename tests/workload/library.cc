/*
 * An ordinary C++ program that uses much of the standard library, so that its
 * code is mostly templates and inlined calls. tests/toolchains compiles it.
 */
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <regex>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace company::storage::engine {

using value = std::variant<long, std::string>;

template <typename Key> class ConcurrentIndex {
      public:
	void insert(const Key &key, value item)
	{
		rows[key].push_back(std::make_shared<value>(std::move(item)));
	}

	void each(const std::function<void(const Key &, size_t)> &visit) const
	{
		for (const auto &[key, items] : rows)
			visit(key, items.size());
	}

      private:
	std::unordered_map<Key, std::vector<std::shared_ptr<value>>> rows;
};

} // namespace company::storage::engine

int
main()
try {
	company::storage::engine::ConcurrentIndex<std::string> index;
	std::vector<std::pair<size_t, std::string>> ranks;
	std::map<size_t, long> lengths;
	const std::regex number("[0-9]+");

	for (std::string word; std::cin >> word; lengths[word.size()]++) {
		if (std::regex_match(word, number))
			index.insert(word, static_cast<long>(word.size()));
		else
			index.insert(word, word);
	}
	index.each([&](const std::string &word, size_t count) {
		ranks.emplace_back(count, word);
	});
	std::stable_sort(ranks.begin(), ranks.end(),
	    [](const auto &a, const auto &b) { return (a.first > b.first); });
	std::cout << ranks.size() << ' ' << lengths.size() << '\n';
	return (0);
} catch (const std::exception &) {
	return (1);
}
