// The part of Grand Central Dispatch that Metal programs use: semaphores, queues and data.
#pragma once

#include <cstddef>
#include <cstdint>

struct dispatch_object_s {};
struct dispatch_semaphore_s : dispatch_object_s {};
struct dispatch_queue_s : dispatch_object_s {};
struct dispatch_data_s : dispatch_object_s {};

using dispatch_object_t = dispatch_object_s*;
using dispatch_semaphore_t = dispatch_semaphore_s*;
using dispatch_queue_t = dispatch_queue_s*;
using dispatch_data_t = dispatch_data_s*;
using dispatch_queue_attr_t = const struct dispatch_queue_attr_s*;
using dispatch_block_t = void (^)();
using dispatch_time_t = uint64_t;
using dispatch_once_t = intptr_t;

#define DISPATCH_TIME_NOW (0ULL)
#define DISPATCH_TIME_FOREVER (~0ULL)
#define NSEC_PER_SEC 1000000000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_USEC 1000ULL
#define USEC_PER_SEC 1000000ULL
#define DISPATCH_QUEUE_SERIAL nullptr
#define DISPATCH_QUEUE_PRIORITY_HIGH 2
#define DISPATCH_QUEUE_PRIORITY_DEFAULT 0
#define DISPATCH_QUEUE_PRIORITY_LOW (-2)
#define DISPATCH_DATA_DESTRUCTOR_DEFAULT nullptr
#define DISPATCH_DATA_DESTRUCTOR_FREE (_dispatch_data_destructor_free)

extern "C" {

void dispatch_retain(dispatch_object_t object);
void dispatch_release(dispatch_object_t object);

dispatch_time_t dispatch_time(dispatch_time_t when, int64_t nanoseconds);

dispatch_semaphore_t dispatch_semaphore_create(intptr_t value);
// Non-zero when the time ran out.
intptr_t dispatch_semaphore_wait(dispatch_semaphore_t semaphore, dispatch_time_t timeout);
// Non-zero when a thread was waiting.
intptr_t dispatch_semaphore_signal(dispatch_semaphore_t semaphore);

// The global queue is concurrent and ignores priorities. The others are serial.
dispatch_queue_t dispatch_get_global_queue(intptr_t priority, uintptr_t flags);
dispatch_queue_t dispatch_get_main_queue();
dispatch_queue_t dispatch_queue_create(const char* label, dispatch_queue_attr_t attributes);
void dispatch_async(dispatch_queue_t queue, dispatch_block_t block);
void dispatch_sync(dispatch_queue_t queue, dispatch_block_t block);
void dispatch_after(dispatch_time_t when, dispatch_queue_t queue, dispatch_block_t block);
// The flag starts as zero.
void dispatch_once(dispatch_once_t* flag, dispatch_block_t block);
// Runs the blocks that wait on the main queue. NS::Application::run calls it.
void gnomon_dispatch_drain_main_queue();

// With the default destructor the bytes are copied. With another they are borrowed until it is called.
extern const dispatch_block_t _dispatch_data_destructor_free;
dispatch_data_t dispatch_data_create(const void* bytes, size_t size, dispatch_queue_t queue,
                                     dispatch_block_t destructor);
size_t dispatch_data_get_size(dispatch_data_t data);
// Returns a new reference, which keeps *bytes valid.
dispatch_data_t dispatch_data_create_map(dispatch_data_t data, const void** bytes, size_t* size);
}
