// SPDX-License-Identifier: GPL-2.0
#include "model/pages.h"

/* Pages are kept in blocks of 64, a bit each. Addresses and offsets here count pages. */
#define BLOCK_PAGES 64
/* The kernel's default for fault_around_bytes. */
#define FAULT_AROUND_PAGES 16
#define MAX_PAGE (1ULL << (64 - FL_SMALL_PAGE_SHIFT))
#define ANONYMOUS 0

/* A block of addresses, as far as one mapping lies behind it. */
struct fl_block_view {
	struct fl_block_view *next; /* of the same block */
	u64 block;
	u64 file; /* see file_key() */
	u64 shift; /* an address plus this is an offset in @file; 0 for ANONYMOUS */
	u64 used;
	u64 maybe_mapped;
	u64 latest_ns; /* when the latest fault here ended */
	enum fl_why latest_why;
};

struct shared_drop {
	struct fl_drop drop;
	size_t users;
};

/* A block of a file, or of anonymous memory. Only those with something to tell have one. */
struct history {
	u64 read_again;
	u64 refaulted;
	struct shared_drop **drops; /* one a page, or NULL */
};

/* The pages from @first up to, but not including, @end. */
struct range {
	u64 first;
	u64 end;
};

static struct range range_of(u64 address, u64 length)
{
	u64 end = fl_add_saturating(fl_add_saturating(address, length),
				    (1 << FL_SMALL_PAGE_SHIFT) - 1);

	return (struct range){ address >> FL_SMALL_PAGE_SHIFT,
			       length ? end >> FL_SMALL_PAGE_SHIFT : 0 };
}

static struct range aligned_range(u64 page, u64 count)
{
	return (struct range){ page & -count, (page & -count) + count };
}

static u64 bit_of(u64 page)
{
	return 1ULL << page % BLOCK_PAGES;
}

/* The bits of @block that lie in @range. */
static u64 mask_of(u64 block, struct range range)
{
	u64 first = FL_MAX(range.first, block * BLOCK_PAGES);
	u64 end = FL_MIN(range.end, (block + 1) * BLOCK_PAGES);

	return first < end ? ~0ULL >> (BLOCK_PAGES - (end - first)) << first % BLOCK_PAGES : 0;
}

#define for_each_block(block, range) \
	for (u64 block = (range).first / BLOCK_PAGES; block * BLOCK_PAGES < (range).end; block++)

/* Takes the lowest bit out of *@bits, which must have one, and gives its page. */
static u64 take_page(u64 block, u64 *bits)
{
	u64 page = block * BLOCK_PAGES + __builtin_ctzll(*bits);

	*bits &= *bits - 1;
	return page;
}

/* One file can have several entries in a recording. The top of a pointer is free for a number. */
static u64 file_key(const struct fl_file *file)
{
	return file && !file->anonymous ? (uintptr_t)file->path ^ (u64)file->namesake << 48 :
					  ANONYMOUS;
}

static bool spend(struct fl_pages *pages)
{
	pages->overflowed |= !*pages->budget;
	return *pages->budget && (--*pages->budget, true);
}

static FL_NOINLINE struct fl_block_view *add_view(struct fl_pages *pages,
						  struct fl_block_view fields)
{
	struct fl_block_view *view;

	if (!spend(pages))
		return NULL;
	view = fl_malloc(sizeof(*view));
	*view = fields;
	fl_map_put(&pages->views, fields.block, 0, view);
	return pages->latest_view = view;
}

/* NULL if the budget is spent. */
static FL_ALWAYS_INLINE struct fl_block_view *view_of(struct fl_pages *pages, u64 block, u64 file,
						      u64 shift)
{
	struct fl_block_view *view = pages->latest_view, *first;

	if (likely(view && view->block == block && view->file == file && view->shift == shift))
		return view;
	first = fl_map_get(&pages->views, block, 0);
	for (view = first; view; view = view->next)
		if (view->file == file && view->shift == shift)
			return pages->latest_view = view;
	return add_view(pages, (struct fl_block_view){ first, block, file, shift });
}

static inline struct history *find_history(const struct fl_pages *pages, u64 file, u64 page)
{
	return fl_map_get(&pages->histories, file, page / BLOCK_PAGES);
}

/* NULL if the budget is spent. */
static struct history *history_of(struct fl_pages *pages, u64 file, u64 page)
{
	struct history *history = find_history(pages, file, page);

	if (!history && spend(pages)) {
		history = fl_malloc(sizeof(*history));
		*history = (struct history){};
		fl_map_put(&pages->histories, file, page / BLOCK_PAGES, history);
	}
	return history;
}

static struct shared_drop *drop_of(const struct history *history, u64 page)
{
	return history && history->drops ? history->drops[page % BLOCK_PAGES] : NULL;
}

static void release(struct shared_drop *drop)
{
	if (drop && !--drop->users)
		free(drop);
}

static void forget_reads(struct history *history, u64 page)
{
	history->read_again &= ~bit_of(page);
	history->refaulted &= ~bit_of(page);
}

static void set_drop(struct fl_pages *pages, u64 file, u64 page, struct shared_drop *drop)
{
	struct history *history = history_of(pages, file, page);

	if (!history)
		return;
	if (!history->drops)
		history->drops = fl_calloc(BLOCK_PAGES, sizeof(struct shared_drop *));
	drop->users++;
	release(history->drops[page % BLOCK_PAGES]);
	history->drops[page % BLOCK_PAGES] = drop;
	forget_reads(history, page);
}

struct place {
	u64 page;
	u64 file;
	u64 shift;
	u64 count; /* of the small pages in the one that faulted */
};

static inline struct place place_of(const struct fl_fault_detail *fault)
{
	struct place place = {
		.page = fault->address >> FL_SMALL_PAGE_SHIFT,
		.file = fault->offset == FL_UNKNOWN ? ANONYMOUS : file_key(fault->file),
		.count = fault->page_shift > FL_SMALL_PAGE_SHIFT ?
				 1ULL << (fault->page_shift - FL_SMALL_PAGE_SHIFT) :
				 1,
	};

	if (place.file != ANONYMOUS)
		place.shift = (fault->offset >> FL_SMALL_PAGE_SHIFT) - place.page;
	return place;
}

/* A huge page is missing for the same reason as any small one that was dropped from its place. */
static const struct shared_drop *drop_within(const struct fl_pages *pages,
					     const struct place *place)
{
	struct range range = aligned_range(place->page + place->shift, place->count);

	for_each_block(block, range) {
		const struct history *history = find_history(pages, place->file,
							     block * BLOCK_PAGES);

		for (u64 bits = history ? mask_of(block, range) : 0; bits;) {
			const struct shared_drop *drop = drop_of(history, take_page(block, &bits));

			if (drop)
				return drop;
		}
	}
	return NULL;
}

struct fl_page_past fl_pages_past(struct fl_pages *pages, const struct fl_op_event *fault)
{
	const struct place place = place_of(&fault->fault);
	const struct fl_block_view *view = view_of(pages, place.page / BLOCK_PAGES, place.file,
						   place.shift);
	const u64 offset = place.page + place.shift;
	const struct history *history = find_history(pages, place.file, offset);
	const struct shared_drop *drop = drop_of(history, offset);
	struct fl_page_past past = {};

	if (unlikely(!drop && place.count > 1))
		drop = drop_within(pages, &place);
	past.drop = drop ? &drop->drop : NULL;
	if (history) {
		past.read_again = history->read_again & bit_of(offset);
		past.refaulted = history->refaulted & bit_of(offset);
	}
	if (view) {
		past.used = view->used & bit_of(place.page);
		past.maybe_mapped = view->maybe_mapped & bit_of(place.page);
		if (view->latest_ns > fault->time.start_ns)
			past.rival = view->latest_why;
	}
	return past;
}

static FL_ALWAYS_INLINE void use_in_block(struct fl_pages *pages, const struct fl_op_event *fault,
					  enum fl_why why, const struct place *place, u64 block,
					  u64 mask)
{
	struct fl_block_view *view = view_of(pages, block, place->file, place->shift);

	if (!view)
		return;
	view->used |= mask;
	view->latest_ns = fault->time.start_ns + fault->time.duration_ns;
	view->latest_why = why;
	if (fault->fault.region == FL_REGION_FILE && fault->fault.access != FL_ACCESS_WRITE)
		view->maybe_mapped |= mask_of(block,
					      aligned_range(place->page, FAULT_AROUND_PAGES));
}

void fl_pages_use(struct fl_pages *pages, const struct fl_op_event *fault, enum fl_why why)
{
	const struct place place = place_of(&fault->fault);
	const struct range range = aligned_range(place.page, place.count);
	struct history *history;

	if (likely(place.count == 1))
		use_in_block(pages, fault, why, &place, place.page / BLOCK_PAGES,
			     bit_of(place.page));
	else
		for_each_block(block, range)
			use_in_block(pages, fault, why, &place, block, mask_of(block, range));
	history = place.file == ANONYMOUS ?
			  NULL :
			  find_history(pages, place.file, place.page + place.shift);
	if (history)
		forget_reads(history, place.page + place.shift);
}

void fl_pages_fill(struct fl_pages *pages, const struct fl_fill_event *fill)
{
	const struct range range = range_of(fill->offset, fill->length);
	const u64 file = file_key(fill->file);

	if (file == ANONYMOUS)
		return;
	for_each_block(block, range) {
		struct history *history = history_of(pages, file, block * BLOCK_PAGES);
		u64 mask = mask_of(block, range);

		if (!history)
			return;
		/* The kernel can forget an eviction, but what is read twice must have had one. */
		history->refaulted |= fill->refault ? mask : history->read_again & mask;
		history->read_again |= mask;
	}
}

typedef FL_VEC(u64) block_list;

/* A range can be far larger than all that has been used, as when a reservation is unmapped. */
static void list_blocks(const struct fl_map *map, size_t key, struct range range,
			block_list *blocks)
{
	if (range.first >= range.end)
		return;
	if ((range.end - range.first) / BLOCK_PAGES < map->capacity) {
		for_each_block(block, range)
			if (fl_map_get(map, key ? ANONYMOUS : block, key ? block : 0))
				*fl_vec_push(blocks) = block;
		return;
	}
	for (size_t i = 0; i < map->capacity; i++) {
		const struct fl_map_entry *entry = &map->entries[i];

		if (entry->value && !entry->key[!key] && mask_of(entry->key[key], range))
			*fl_vec_push(blocks) = entry->key[key];
	}
}

static void list_views(const struct fl_pages *pages, struct range range, block_list *blocks)
{
	list_blocks(&pages->views, 0, range, blocks);
}

static void list_anonymous_histories(const struct fl_pages *pages, struct range range,
				     block_list *blocks)
{
	list_blocks(&pages->histories, 1, range, blocks);
}

static void free_view(struct fl_pages *pages, struct fl_block_view *view)
{
	pages->latest_view = NULL;
	++*pages->budget;
	free(view);
}

static void free_empty_views(struct fl_pages *pages, u64 block)
{
	struct fl_block_view *first = fl_map_remove(&pages->views, block, 0);

	for (struct fl_block_view **link = &first, *view; (view = *link);) {
		if (view->used || view->maybe_mapped) {
			link = &view->next;
		} else {
			*link = view->next;
			free_view(pages, view);
		}
	}
	if (first)
		fl_map_put(&pages->views, block, 0, first);
}

void fl_pages_drop(struct fl_pages *pages, const struct fl_drop *drop, bool lazily)
{
	const struct range range = range_of(drop->address, drop->length);
	struct shared_drop *shared = fl_malloc(sizeof(*shared));
	block_list blocks = {};

	*shared = (struct shared_drop){ *drop, 1 };
	list_views(pages, range, &blocks);
	fl_vec_for_each(block, &blocks) {
		for (struct fl_block_view *view = fl_map_get(&pages->views, *block, 0); view;
		     view = view->next) {
			u64 dropped = (view->used | view->maybe_mapped) & mask_of(*block, range);

			view->used &= ~dropped;
			view->maybe_mapped = lazily ? view->maybe_mapped | dropped :
						      view->maybe_mapped & ~dropped;
			while (dropped)
				set_drop(pages, view->file,
					 take_page(*block, &dropped) + view->shift, shared);
		}
		free_empty_views(pages, *block);
	}
	fl_vec_deinit(&blocks);
	release(shared);
}

static void move_view(struct fl_pages *pages, struct fl_block_view *view, struct range range,
		      u64 distance)
{
	const u64 mask = mask_of(view->block, range);
	const u64 shift = view->file == ANONYMOUS ? 0 : view->shift - distance;

	for (u64 bits = (view->used | view->maybe_mapped) & mask; bits;) {
		u64 page = take_page(view->block, &bits);
		u64 new_page = (page + distance) % MAX_PAGE;
		struct fl_block_view *to = view_of(pages, new_page / BLOCK_PAGES, view->file,
						   shift);

		if (to && view->used & bit_of(page))
			to->used |= bit_of(new_page);
		else if (to)
			to->maybe_mapped |= bit_of(new_page);
	}
	view->used &= ~mask;
	view->maybe_mapped &= ~mask;
}

/* A hole that madvise() made moves with its mapping. A file's drops do not go by address. */
static void move_holes(struct fl_pages *pages, u64 block, struct range range, u64 distance)
{
	const struct history *history = find_history(pages, ANONYMOUS, block * BLOCK_PAGES);

	for (u64 bits = mask_of(block, range); bits;) {
		u64 page = take_page(block, &bits);
		struct shared_drop *drop = drop_of(history, page);

		if (drop && drop->drop.type == FL_OP_MADVISE) {
			set_drop(pages, ANONYMOUS, (page + distance) % MAX_PAGE, drop);
			history->drops[page % BLOCK_PAGES] = NULL;
			release(drop);
		}
	}
}

void fl_pages_move(struct fl_pages *pages, u64 from, u64 to, u64 length)
{
	const struct range range = range_of(from, length);
	const u64 distance = (to >> FL_SMALL_PAGE_SHIFT) - range.first;
	block_list blocks = {};

	list_views(pages, range, &blocks);
	fl_vec_for_each(block, &blocks) {
		for (struct fl_block_view *view = fl_map_get(&pages->views, *block, 0); view;
		     view = view->next)
			move_view(pages, view, range, distance);
		free_empty_views(pages, *block);
	}
	blocks.count = 0;
	list_anonymous_histories(pages, range, &blocks);
	fl_vec_for_each(block, &blocks)
		move_holes(pages, *block, range, distance);
	fl_vec_deinit(&blocks);
}

void fl_pages_clear(struct fl_pages *pages)
{
	struct history *history;
	struct fl_block_view *view;

	fl_map_for_each(view, &pages->views) {
		for (struct fl_block_view *next; view; view = next) {
			next = view->next;
			free_view(pages, view);
		}
	}
	fl_map_for_each(history, &pages->histories) {
		for (int i = 0; history->drops && i < BLOCK_PAGES; i++)
			release(history->drops[i]);
		free(history->drops);
		free(history);
		++*pages->budget;
	}
	fl_map_deinit(&pages->views);
	fl_map_deinit(&pages->histories);
	pages->overflowed = false;
}
