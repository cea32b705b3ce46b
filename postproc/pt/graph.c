// SPDX-License-Identifier: GPL-2.0
#include "pt/graph.h"

#include "pt/opcodes.h"

/* About 30 MiB. */
#define MAX_NODES (256U << 10)
/* More than any real code has between two branches. */
#define MAX_INSTRUCTIONS (1U << 20)

/* PSB, MODE.Exec, FUP with a whole address, PSBEND. */
static const u8 script[] = { 0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
			     0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x99, 0x01, 0xdd, 0,
			     0,	   0,	 0,    0,    0,	   0,	 0,    0x02, 0x23 };
#define SCRIPT_MODE 17
#define SCRIPT_ADDRESS 19

static int read_code(u8 *buffer, size_t size, const struct pt_asid *asid, uint64_t ip,
		     void *context)
{
	struct fl_pt_graph *graph = context;
	size_t done = 0, left;
	const u8 *bytes;

	size = fl_perf_mapping_has(&graph->scanned, ip) ? FL_MIN(size, graph->scanned.end - ip) : 0;
	for (; done < size && (bytes = fl_pt_memory_read(graph->memory, ip + done, &left));
	     done += left) {
		left = FL_MIN(left, size - done);
		memcpy(buffer + done, bytes, left);
	}
	return done ? (int)done : -pte_nomap;
}

static int start_scanner(struct fl_pt_graph *graph, u64 address)
{
	struct pt_event event;
	int status;

	if (!graph->scanner) {
		const struct pt_config config = { sizeof(config), graph->script,
						  graph->script + sizeof(graph->script) };

		memcpy(graph->script, script, sizeof(script));
		graph->scanner = pt_insn_alloc_decoder(&config);
		pt_image_set_callback(pt_insn_get_image(graph->scanner), read_code, graph);
	}
	/* The two bits are the code segment's L and D. */
	graph->script[SCRIPT_MODE] = (graph->mode == ptem_64bit) | (graph->mode == ptem_32bit) << 1;
	memcpy(graph->script + SCRIPT_ADDRESS, &address, sizeof(address));
	status = pt_insn_sync_set(graph->scanner, 0);
	while (status >= 0 && (status & pts_event_pending))
		status = pt_insn_event(graph->scanner, &event, sizeof(event));
	return status;
}

static void describe_exit(struct fl_pt_node *node, const struct pt_insn *insn)
{
	s32 displacement = 0;
	bool direct = fl_pt_displacement(insn->raw, insn->size, &displacement);

	node->successors[0] = node->last + insn->size;
	node->successors[1] = node->successors[0] + displacement;
	node->exit = direct ? FL_PT_EXIT_DIRECT : FL_PT_EXIT_INDIRECT;
	node->kind = FL_BRANCH_JUMP;
	if (insn->iclass == ptic_cond_jump) {
		node->exit = FL_PT_EXIT_CONDITIONAL;
	} else if (insn->iclass == ptic_return) {
		node->exit = FL_PT_EXIT_RETURN;
		node->kind = FL_BRANCH_RETURN;
	} else if (insn->iclass == ptic_call) {
		/* A call of the next instruction only fetches its address, and never returns. */
		node->is_near_call = !direct || displacement;
		node->kind = node->is_near_call ? FL_BRANCH_CALL : FL_BRANCH_JUMP;
	} else if (insn->iclass != ptic_jump) {
		node->kind = fl_pt_far_branch_kind(insn->raw, insn->size) ?: FL_BRANCH_JUMP;
	}
}

/* libipt 2.0 takes the returns of FRED and of user interrupts for plain instructions. */
static bool is_branch(const struct pt_insn *insn)
{
	return (insn->iclass != ptic_other && insn->iclass != ptic_ptwrite) ||
	       fl_pt_far_branch_kind(insn->raw, insn->size) == FL_BRANCH_IRET;
}

/* libipt gives an instruction before it finds that the script has no trace to get past it with. */
static void scan(struct fl_pt_graph *graph, struct fl_pt_node *node, u64 address)
{
	int status = start_scanner(graph, address);

	for (node->last = node->start; status >= 0 && node->instructions < MAX_INSTRUCTIONS;) {
		struct pt_insn insn = { .iclass = ptic_error };

		status = pt_insn_next(graph->scanner, &insn, sizeof(insn));
		if (insn.iclass == ptic_error)
			break;
		node->instructions++;
		if (is_branch(&insn)) {
			describe_exit(node, &insn);
			return;
		}
		node->last += insn.size;
	}
	node->exit = status == -pte_nomap ? FL_PT_EXIT_NO_CODE : FL_PT_EXIT_BAD_CODE;
}

/* Let the scanner read only what @address's block may be made of. Returns the region. */
static u64 choose_region(struct fl_pt_graph *graph, u64 address)
{
	struct fl_perf_mapping *scanned = &graph->scanned;
	size_t size;

	if (fl_perf_is_kernel(address)) {
		*scanned = (struct fl_perf_mapping){ 1ULL << 63, UINT64_MAX, 1ULL << 63 };
		return graph->memory->valid_until;
	}
	if (!fl_pt_memory_read(graph->memory, address, &size)) {
		*scanned = (struct fl_perf_mapping){};
		return 0;
	}
	*scanned = graph->memory->recent;
	return fl_hash_pair((uintptr_t)scanned->file,
			    fl_hash_pair(scanned->offset, scanned->end - scanned->start));
}

struct fl_pt_place fl_pt_graph_learn(struct fl_pt_graph *graph, u64 address)
{
	u64 region = choose_region(graph, address) ^ graph->mode_key;
	u64 bias = graph->scanned.start - graph->scanned.offset;
	struct fl_pt_node *node = fl_map_get(&graph->nodes, address - bias, region);

	if (!node) {
		node = fl_arena_alloc(&graph->arena, sizeof(*node));
		node->start = address - bias;
		node->region = region;
		scan(graph, node, address);
		fl_map_put(&graph->nodes, node->start, region, node);
	}
	return (struct fl_pt_place){ node, bias };
}

struct fl_pt_place fl_pt_graph_link(struct fl_pt_graph *graph, struct fl_pt_place from, bool taken)
{
	struct fl_pt_place to = fl_pt_graph_learn(graph, from.node->successors[taken] + from.bias);

	if (to.node->region == from.node->region && to.bias == from.bias)
		from.node->links[taken] = to.node;
	return to;
}

void fl_pt_graph_trim(struct fl_pt_graph *graph)
{
	if (graph->nodes.count > MAX_NODES)
		fl_pt_graph_deinit(graph);
}

void fl_pt_graph_deinit(struct fl_pt_graph *graph)
{
	pt_insn_free_decoder(graph->scanner);
	fl_map_deinit(&graph->nodes);
	fl_arena_deinit(&graph->arena);
	*graph = (struct fl_pt_graph){ .memory = graph->memory };
}
