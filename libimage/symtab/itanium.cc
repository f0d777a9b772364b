/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Demangles C++ through LLVM's parser. That is a template in a header, made to
 * be embedded with an allocator of one's own. Ours also estimates how long each
 * node prints, since back-references let a short name stand for terabytes.
 */
#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <limits>
#include <memory>
#include <memory_resource>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "itanium.h"

/*
 * The parser must not stop the program, or clash with a program's own LLVM. It
 * calls std::abort() only when out of memory. The standard headers that it uses
 * are included above, so these macros do not reach them.
 */
#define DEMANGLE_ASSERT(condition, message) ((void)0)
#include <llvm/Demangle/DemangleConfig.h>
#undef DEMANGLE_NAMESPACE_BEGIN
#define DEMANGLE_NAMESPACE_BEGIN \
	namespace {              \
	namespace itanium {
#ifndef NDEBUG
#define NDEBUG
#endif
#define abort() rethrow_exception(std::make_exception_ptr(std::bad_alloc()))
#include <llvm/Demangle/ItaniumDemangle.h>
#undef abort

namespace {
namespace itanium {

/* The header leaves this to its user: skips _N or __NN_, or final digits. */
const char *
parse_discriminator(const char *first, const char *last)
{
	std::string_view rest(first, last - first);
	auto end_of_digits = [&](size_t from) {
		return (std::min(rest.find_first_not_of("0123456789", from),
		    rest.size()));
	};

	if (rest.substr(0, 2) == "__" &&
	    rest.substr(end_of_digits(2), 1) == "_")
		return (first + end_of_digits(2) + 1);
	if (rest.substr(0, 1) == "_" && end_of_digits(1) > 1)
		return (first + 2);
	return (end_of_digits(0) == rest.size() ? last : first);
}

} // namespace itanium

using itanium::Node;

/* Bounds the work of printing. It is far above the limit on a name's length. */
constexpr double LENGTH_ESTIMATE_MAX = 1 << 24;

/* It is stored just before its node. */
struct alignas(std::max_align_t) estimate {
	double length;
	bool has_forward_reference;
};

const estimate &
estimate_of(const Node *node)
{
	return (reinterpret_cast<const estimate *>(node)[-1]);
}

/* libc++ tags its inline functions with its release, as in ne190107. */
bool
is_version_tag(std::string_view tag)
{
	size_t letters = tag.find_first_of("0123456789");

	return (letters >= 1 && letters <= 4 && tag.size() - letters >= 5 &&
	    tag.find_first_not_of("0123456789", letters) == tag.npos);
}

struct allocator {
	std::pmr::monotonic_buffer_resource arena;
	bool keeps_version_tags = false;
	double longest_pack = 1;
	double forward_length = 1; /* of any forward reference */
	std::vector<const itanium::ForwardTemplateReference *> forwards;

	void *allocateNodeArray(size_t count)
	{
		return (arena.allocate((count + 1) * sizeof(void *)));
	}

	template <typename T, typename... Parts>
	Node *makeNode(Parts &&...parts)
	{
		estimate sum = { 1, false };
		auto *memory =
		    static_cast<estimate *>(arena.allocate(sizeof(sum) +
			sizeof(T)));
		T *node;

		(add(sum, parts), ...);
		node = new (memory + 1) T(std::forward<Parts>(parts)...);
		adjust(sum, node);
		*memory = sum;
		if constexpr (std::is_same_v<T, itanium::AbiTagAttr>)
			if (!keeps_version_tags && is_version_tag(node->Tag))
				return (const_cast<Node *>(node->Base));
		return (node);
	}

	template <typename Part> void add(estimate &sum, const Part &part)
	{
		if constexpr (std::is_convertible_v<Part, const Node *>) {
			const Node *node = part;

			if (node == nullptr)
				return;
			sum.length += estimate_of(node).length;
			sum.has_forward_reference |=
			    estimate_of(node).has_forward_reference;
		} else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
			for (const Node *node : part)
				add(sum, node);
		} else if constexpr (std::is_same_v<Part, std::string_view>) {
			sum.length += static_cast<double>(part.size());
		}
	}

	/* Some nodes print more than their parts. */
	template <typename T> void adjust(estimate &sum, const T *node)
	{
		using namespace itanium;

		if constexpr (std::is_same_v<T, TemplateArgumentPack>) {
			longest_pack = std::max(longest_pack,
			    static_cast<double>(node->getElements().size()));
		} else if constexpr (std::is_same_v<T,
					 ParameterPackExpansion> ||
		    std::is_same_v<T, SizeofParamPackExpr> ||
		    std::is_same_v<T, FoldExpr>) {
			sum.length *= longest_pack;
		} else if constexpr (std::is_same_v<T,
					 ForwardTemplateReference>) {
			sum = { forward_length, true };
			forwards.push_back(node);
		}
	}
};

using parser = itanium::ManglingParser<allocator>;

/*
 * A conversion operator refers forward to its template arguments, so its length
 * is known only at a second reading. Returns nullptr if those refer forward
 * too.
 */
const Node *
parse_again(parser &second, const parser &first, bool with_parameters)
{
	allocator &nodes = second.ASTAllocator;

	nodes.longest_pack = first.ASTAllocator.longest_pack;
	for (const auto *forward : first.ASTAllocator.forwards) {
		if (forward->Ref == nullptr ||
		    estimate_of(forward->Ref).has_forward_reference)
			return (nullptr);
		nodes.forward_length = std::max(nodes.forward_length,
		    estimate_of(forward->Ref).length);
	}
	return (second.parse(with_parameters));
}

int
print(const Node *root, char **name)
{
	itanium::OutputBuffer out;

	if (root == nullptr || estimate_of(root).length > LENGTH_ESTIMATE_MAX)
		return (EINVAL);
	try {
		root->print(out);
		out += '\0';
	} catch (...) {
		std::free(out.getBuffer());
		throw;
	}
	*name = out.getBuffer();
	return (0);
}

} // namespace

int
itanium_demangle(const char *mangled, size_t length, bool with_parameters,
    char **name)
try {
	parser first(mangled, mangled + length);
	parser second(mangled, mangled + length);
	const Node *root;

	first.ASTAllocator.keeps_version_tags = with_parameters;
	second.ASTAllocator.keeps_version_tags = with_parameters;
	root = first.parse(with_parameters);
	if (root != nullptr && !first.ASTAllocator.forwards.empty())
		root = parse_again(second, first, with_parameters);
	return (print(root, name));
} catch (const std::bad_alloc &) {
	return (ENOMEM);
}
