#include <dispatch/dispatch.h>

#include <Foundation/Foundation.hpp>
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

// A handle is the address of a counted object.
template <class Handle>
struct Dispatched : NS::Object {
  Handle* handle() { return reinterpret_cast<Handle*>(static_cast<NS::Object*>(this)); }
};

template <class Class = NS::Object>
Class* ownerOf(dispatch_object_t handle) {
  return static_cast<Class*>(reinterpret_cast<NS::Object*>(handle));
}

class Semaphore final : public Dispatched<dispatch_semaphore_s> {
 public:
  explicit Semaphore(intptr_t value) : value_(value) {}

  bool wait(dispatch_time_t timeout) {
    std::unique_lock lock(mutex_);
    const auto available = [&] { return value_ > 0; };
    ++waiters_;
    if (timeout > INT64_MAX) {
      signalled_.wait(lock, available);
    } else {
      signalled_.wait_until(lock, Clock::time_point(std::chrono::nanoseconds(timeout)), available);
    }
    --waiters_;
    if (!available()) return false;
    --value_;
    return true;
  }

  bool signal() {
    const std::lock_guard lock(mutex_);
    signalled_.notify_one();
    return waiters_ > value_++;
  }

 private:
  std::mutex mutex_;
  std::condition_variable signalled_;
  intptr_t value_;
  intptr_t waiters_ = 0;
};

// Runs tasks on up to `width` threads, which start on demand and end when idle.
class Workers : public std::enable_shared_from_this<Workers> {
 public:
  explicit Workers(size_t width) : width_(width) {}

  void post(Task task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_one();
    if (tasks_.size() <= idle_ || threads_ == width_) return;
    ++threads_;
    std::thread([self = shared_from_this()] { self->work(); }).detach();
  }

  // Runs the tasks that were waiting at the call.
  void drain() {
    std::unique_lock lock(mutex_);
    for (size_t count = tasks_.size(); count > 0 && !tasks_.empty(); --count) runFirst(lock);
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  void runFirst(std::unique_lock<std::mutex>& lock) {
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    {
      const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
      std::exchange(task, nullptr)();
    }
    lock.lock();
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      changed_.wait_for(lock, std::chrono::seconds(5), [&] { return closed_ || !tasks_.empty(); });
      --idle_;
      if (tasks_.empty()) break;
      runFirst(lock);
    }
    --threads_;
  }

  const size_t width_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  size_t threads_ = 0;
  size_t idle_ = 0;
  bool closed_ = false;
};

struct Queue final : Dispatched<dispatch_queue_s> {
  explicit Queue(size_t width) : workers(std::make_shared<Workers>(width)) {}
  ~Queue() override { workers->close(); }
  std::shared_ptr<Workers> workers;
};

struct Data final : Dispatched<dispatch_data_s> {
  ~Data() override { destructor(); }
  const void* bytes = nullptr;
  size_t size = 0;
  Task destructor;
};

bool isPermanent(dispatch_object_t object) {
  return !object || object == dispatch_get_main_queue() || object == dispatch_get_global_queue(0, 0);
}

}  // namespace

void dispatch_retain(dispatch_object_t object) {
  if (!isPermanent(object)) ownerOf(object)->retain();
}

void dispatch_release(dispatch_object_t object) {
  if (!isPermanent(object)) ownerOf(object)->release();
}

dispatch_time_t dispatch_time(dispatch_time_t when, int64_t nanoseconds) {
  if (when == DISPATCH_TIME_NOW) when = std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  int64_t time = 0;
  if (when > INT64_MAX || __builtin_add_overflow(when, nanoseconds, &time)) return DISPATCH_TIME_FOREVER;
  return std::max<int64_t>(time, 1);
}

dispatch_semaphore_t dispatch_semaphore_create(intptr_t value) {
  return value < 0 ? nullptr : (new Semaphore(value))->handle();
}

intptr_t dispatch_semaphore_wait(dispatch_semaphore_t semaphore, dispatch_time_t timeout) {
  return !ownerOf<Semaphore>(semaphore)->wait(timeout);
}

intptr_t dispatch_semaphore_signal(dispatch_semaphore_t semaphore) { return ownerOf<Semaphore>(semaphore)->signal(); }

dispatch_queue_t dispatch_get_global_queue(intptr_t, uintptr_t) {
  constexpr size_t kWidth = 64;  // Blocks may wait for one another, so this is more than the cores.
  static auto* const queue = new Queue(kWidth);
  return queue->handle();
}

dispatch_queue_t dispatch_get_main_queue() {
  static auto* const queue = new Queue(0);
  return queue->handle();
}

dispatch_queue_t dispatch_queue_create(const char*, dispatch_queue_attr_t) { return (new Queue(1))->handle(); }

void dispatch_async(dispatch_queue_t queue, dispatch_block_t block) {
  ownerOf<Queue>(queue)->workers->post(NS::detail::toFunction(block));
}

void dispatch_sync(dispatch_queue_t queue, dispatch_block_t block) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> finished = done->get_future();
  ownerOf<Queue>(queue)->workers->post([block, done] {
    block();
    done->set_value();
  });
  finished.wait();
}

void dispatch_after(dispatch_time_t when, dispatch_queue_t queue, dispatch_block_t block) {
  if (when > INT64_MAX) return;
  std::thread([when, workers = ownerOf<Queue>(queue)->workers, task = NS::detail::toFunction(block)] {
    std::this_thread::sleep_until(Clock::time_point(std::chrono::nanoseconds(when)));
    workers->post(task);
  }).detach();
}

void dispatch_once(dispatch_once_t* flag, dispatch_block_t block) {
  enum : dispatch_once_t { kUntouched, kRunning, kDone };
  const std::atomic_ref state(*flag);
  dispatch_once_t expected = kUntouched;
  if (!state.compare_exchange_strong(expected, kRunning)) return state.wait(kRunning);
  block();
  state = kDone;
  state.notify_all();
}

void gnomon_dispatch_drain_main_queue() { ownerOf<Queue>(dispatch_get_main_queue())->workers->drain(); }

const dispatch_block_t _dispatch_data_destructor_free = ^{
};

dispatch_data_t dispatch_data_create(const void* bytes, size_t size, dispatch_queue_t, dispatch_block_t destructor) {
  auto* data = new Data;
  data->bytes = destructor ? bytes : std::malloc(size);
  data->size = size;
  if (!destructor && size > 0) std::memcpy(const_cast<void*>(data->bytes), bytes, size);
  if (destructor && destructor != DISPATCH_DATA_DESTRUCTOR_FREE) {
    data->destructor = NS::detail::toFunction(destructor);
  } else {
    data->destructor = [owned = const_cast<void*>(data->bytes)] { std::free(owned); };
  }
  return data->handle();
}

size_t dispatch_data_get_size(dispatch_data_t data) { return ownerOf<Data>(data)->size; }

dispatch_data_t dispatch_data_create_map(dispatch_data_t data, const void** bytes, size_t* size) {
  if (bytes) *bytes = ownerOf<Data>(data)->bytes;
  if (size) *size = dispatch_data_get_size(data);
  dispatch_retain(data);
  return data;
}
