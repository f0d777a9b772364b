/* One decoder for each machine. Their instructions are all little-endian. */
#include <elf.h>

#include "libpmclog/support/array.h"

#include "stubs.h"

#define ARM64_BTI_C 0xd503245f

/* Steps over these bytes if they come next. */
static bool
accept(struct cursor *c, const char *bytes)
{
	size_t size = strlen(bytes);

	if (c->left < size || memcmp(c->at, bytes, size) != 0)
		return (false);
	return (cursor_take(c, size) != NULL);
}

/* A jump through the slot, or for a retpoline a load from it. */
static uint64_t
amd64_slot(struct cursor *c, struct stub_site site)
{
	const uint8_t *start = c->at;
	int32_t distance;

	accept(c, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	accept(c, "\xf2");	       /* bnd */
	if (!accept(c, "\xff\x25") && !accept(c, "\x4c\x8b\x1d"))
		return (0);
	distance = (int32_t)cursor_get32(c);
	return (site.vaddr + (c->at - start) + distance);
}

static uint64_t
i386_slot(struct cursor *c, struct stub_site site)
{
	accept(c, "\xf3\x0f\x1e\xfb"); /* endbr32 */
	if (accept(c, "\xff\x25") || accept(c, "\x50\xa1"))
		return (cursor_get32(c));
	if (accept(c, "\xff\xa3") || accept(c, "\x50\x8b\x83"))
		return ((uint32_t)(site.got + cursor_get32(c)));
	return (0);
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t
arm64_slot(struct cursor *c, struct stub_site site)
{
	uint64_t adrp = cursor_get32(c), ldr, pages;

	if (adrp == ARM64_BTI_C) {
		adrp = cursor_get32(c);
		site.vaddr += 4;
	}
	ldr = cursor_get32(c);
	if ((adrp & 0x9f00001f) != 0x90000010 ||
	    (ldr & 0xffc003ff) != 0xf9400211)
		return (0);
	pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	pages -= (pages & 0x100000) << 1; /* the sign */
	return ((((site.vaddr >> 12) + pages) << 12) + 8 * (ldr >> 10 & 0xfff));
}

static uint32_t
arm_immediate(uint32_t instruction)
{
	uint64_t byte = instruction & 0xff;

	return ((byte << 32 | byte) >> 2 * (instruction >> 8 & 0xf));
}

/* add ip, pc, a; add ip, ip, b; perhaps once more; ldr pc, [ip, c]! */
static uint64_t
arm_slot(struct cursor *c, struct stub_site site)
{
	uint32_t next = cursor_get32(c);
	uint32_t slot = site.vaddr + 8 + arm_immediate(next);

	if ((next & 0xfffff000) != 0xe28fc000)
		return (0);
	while (((next = cursor_get32(c)) & 0xfffff000) == 0xe28cc000)
		slot += arm_immediate(next);
	return ((next & 0xfffff000) == 0xe5bcf000 ? slot + (next & 0xfff) : 0);
}

uint64_t
stub_slot(struct cursor *code, struct stub_site site)
{
	struct cursor c = cursor_on(code->at, MIN(code->left, STUB_SIZE_MAX),
	    false);
	uint64_t slot = 0;

	if (site.machine == EM_X86_64)
		slot = amd64_slot(&c, site);
	else if (site.machine == EM_386)
		slot = i386_slot(&c, site);
	else if (site.machine == EM_AARCH64)
		slot = arm64_slot(&c, site);
	else if (site.machine == EM_ARM)
		slot = arm_slot(&c, site);
	if (c.overrun || slot == 0)
		return (0);
	cursor_take(code, c.at - code->at);
	return (slot);
}
