// SPDX-License-Identifier: GPL-2.0
#include "pt/pool.h"

#include <pthread.h>
#include <sched.h>

/* 4 MiB: enough for the whole of a usual slice. The taker decodes the rest of a longer one. */
#define MAX_STEPS (128U << 10)
#define JOBS_AHEAD_PER_THREAD 2
/* The one thread that names the branches and builds the stacks cannot keep up with more. */
#define MAX_DEFAULT_THREADS 8

struct fl_pt_job {
	struct fl_pt_steps steps;
	struct fl_pt_decoder *decoder; /* while the slice is unfinished */
	bool ready;
	bool taken;
};

struct fl_pt_pool {
	const struct fl_pt_code *code;
	struct fl_pt_ticket **queue;
	size_t count;
	FL_VEC(pthread_t) workers;

	pthread_mutex_t lock; /* over what follows, the tickets, and each job's @ready */
	pthread_cond_t work;
	pthread_cond_t done;
	size_t next; /* in @queue */
	size_t ahead; /* jobs begun and not yet taken */
	size_t max_ahead;
	bool stopping;
	FL_VEC(struct fl_pt_job *) spare_jobs;
	FL_VEC(struct fl_pt_decoder *) spare_decoders;
};

/* Called with the lock held, which it drops while it decodes. */
static void decode(struct fl_pt_pool *pool, struct fl_pt_ticket *ticket, bool from_start)
{
	struct fl_pt_job *job = ticket->job;
	bool finished;

	pthread_mutex_unlock(&pool->lock);
	if (from_start)
		fl_pt_decoder_begin(job->decoder, ticket->stream, ticket->slice);
	job->steps.count = job->steps.libipt_bytes = 0;
	finished = fl_pt_decoder_run(job->decoder, &job->steps, MAX_STEPS - MAX_STEPS / 16);
	pthread_mutex_lock(&pool->lock);
	if (finished) {
		*fl_vec_push(&pool->spare_decoders) = job->decoder;
		job->decoder = NULL;
	}
	job->ready = true;
	pthread_cond_signal(&pool->done);
}

#define take_spare(vec) ((vec)->count ? (vec)->items[--(vec)->count] : NULL)

static void begin_job(struct fl_pt_pool *pool, struct fl_pt_ticket *ticket)
{
	struct fl_pt_job *job = take_spare(&pool->spare_jobs) ?: fl_calloc(1, sizeof(*job));

	job->decoder = take_spare(&pool->spare_decoders) ?: fl_pt_decoder_create(pool->code);
	job->ready = job->taken = false;
	ticket->job = job;
	ticket->claimed = true;
	pool->ahead++;
	decode(pool, ticket, true);
}

static bool work_ahead(struct fl_pt_pool *pool)
{
	while (pool->next < pool->count && pool->queue[pool->next]->claimed)
		pool->next++;
	if (pool->next == pool->count || pool->ahead >= pool->max_ahead)
		return false;
	begin_job(pool, pool->queue[pool->next]);
	return true;
}

static void *work(void *argument)
{
	struct fl_pt_pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->stopping) {
		if (!work_ahead(pool))
			pthread_cond_wait(&pool->work, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct fl_pt_steps *fl_pt_pool_take(struct fl_pt_pool *pool, struct fl_pt_ticket *ticket)
{
	struct fl_pt_job *job;

	pthread_mutex_lock(&pool->lock);
	if (!ticket->claimed)
		begin_job(pool, ticket);
	job = ticket->job;
	while (!job->ready) {
		if (!work_ahead(pool))
			pthread_cond_wait(&pool->done, &pool->lock);
	}
	if (!job->taken) {
		job->taken = true;
		pool->ahead--;
		pthread_cond_signal(&pool->work);
	} else if (job->decoder) {
		decode(pool, ticket, false);
	} else {
		*fl_vec_push(&pool->spare_jobs) = job;
		ticket->job = job = NULL;
	}
	pthread_mutex_unlock(&pool->lock);
	return job ? &job->steps : NULL;
}

static int by_time(const void *left, const void *right)
{
	const struct fl_pt_ticket *const *a = left, *const *b = right;

	return FL_COMPARE((*a)->slice->tsc, (*b)->slice->tsc) ?: FL_COMPARE(*a, *b);
}

static unsigned int default_threads(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return MAX_DEFAULT_THREADS;
	return FL_MIN(CPU_COUNT(&cpus), MAX_DEFAULT_THREADS);
}

struct fl_pt_pool *fl_pt_pool_create(const struct fl_pt_code *code, struct fl_pt_ticket *tickets,
				     size_t count, unsigned int threads)
{
	struct fl_pt_pool *pool = fl_calloc(1, sizeof(*pool));
	pthread_t worker;

	threads = threads ?: default_threads();
	*pool = (struct fl_pt_pool){
		.code = code,
		.queue = fl_calloc(count + 1, sizeof(struct fl_pt_ticket *)),
		.count = count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.work = PTHREAD_COND_INITIALIZER,
		.done = PTHREAD_COND_INITIALIZER,
		.max_ahead = (size_t)threads * JOBS_AHEAD_PER_THREAD,
	};
	for (size_t i = 0; i < count; i++)
		pool->queue[i] = &tickets[i];
	qsort(pool->queue, count, sizeof(struct fl_pt_ticket *), by_time);
	/* If a thread cannot be had, the caller does its share. */
	while (pool->workers.count + 1 < FL_MIN(threads, count) &&
	       !pthread_create(&worker, NULL, work, pool))
		*fl_vec_push(&pool->workers) = worker;
	return pool;
}

static void destroy_job(struct fl_pt_job *job)
{
	if (!job)
		return;
	fl_pt_decoder_destroy(job->decoder);
	fl_vec_deinit(&job->steps);
	free(job);
}

void fl_pt_pool_destroy(struct fl_pt_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->work);
	pthread_mutex_unlock(&pool->lock);
	fl_vec_for_each(worker, &pool->workers)
		pthread_join(*worker, NULL);
	for (size_t i = 0; i < pool->count; i++)
		destroy_job(pool->queue[i]->job);
	fl_vec_for_each(job, &pool->spare_jobs)
		destroy_job(*job);
	fl_vec_for_each(decoder, &pool->spare_decoders)
		fl_pt_decoder_destroy(*decoder);
	fl_vec_deinit(&pool->spare_jobs);
	fl_vec_deinit(&pool->spare_decoders);
	fl_vec_deinit(&pool->workers);
	free(pool->queue);
	free(pool);
}
