#include "host/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <chrono>
#include <latch>
#include <memory>
#include <utility>

namespace tickwell::host {
namespace {

// How long a task may wait for a thread before a spare one starts to work.
constexpr std::chrono::milliseconds kStallTime(25);

class SharedTasks {
 public:
  SharedTasks(std::size_t count, const std::function<void(std::size_t)>& task)
      : count_(count), task_(task), unfinished_(static_cast<std::ptrdiff_t>(count)) {}

  // A helper that comes too late finds nothing to take, and so never touches the task, which may be
  // gone by then.
  void RunWhatIsLeft() {
    for (std::size_t i = next_++; i < count_; i = next_++) {
      task_(i);
      unfinished_.count_down();
    }
  }

  void Wait() const { unfinished_.wait(); }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::latch unfinished_;
};

}  // namespace

WorkerPool::WorkerPool(std::size_t threads, std::size_t spare_threads)
    : keep_running_(io_.get_executor()) {
  for (std::size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { io_.run(); });
  for (std::size_t i = 0; i < spare_threads; ++i)
    spare_threads_.emplace_back(std::bind_front(&WorkerPool::RunSpareThread, this));
}

void WorkerPool::Join() {
  for (std::jthread& spare : spare_threads_) spare.request_stop();
  spare_threads_.clear();
  keep_running_.reset();
  for (std::thread& thread : threads_) {
    if (thread.joinable()) thread.join();
  }
}

std::function<void(std::function<void()>)> WorkerPool::executor() {
  return [this](std::function<void()> task) { boost::asio::post(io_, std::move(task)); };
}

ParallelFor WorkerPool::parallel_for() { return std::bind_front(&WorkerPool::RunShared, this); }

void WorkerPool::RunSpareThread(const std::stop_token& stop) {
  constexpr int kBusyPeriods = 40;
  while (!stop.stop_requested()) {
    {
      const std::scoped_lock lock(monitor_mutex_);
      while (!stop.stop_requested() && !IsStalled()) {
      }
    }
    for (int turn = 0; turn < kBusyPeriods && !stop.stop_requested(); ++turn)
      io_.run_for(kStallTime);
  }
}

bool WorkerPool::IsStalled() {
  const auto has_run = std::make_shared<std::atomic<bool>>();
  boost::asio::post(io_, [has_run] { *has_run = true; });
  std::this_thread::sleep_for(kStallTime);
  return !*has_run;
}

// The caller works too, and waits only for tasks that are under way. So it finishes even if every
// other thread is busy with another world.
void WorkerPool::RunShared(std::size_t count, const std::function<void(std::size_t)>& task) {
  const auto tasks = std::make_shared<SharedTasks>(count, task);
  for (std::size_t helper = 1; helper < std::min(count, threads_.size()); ++helper) {
    boost::asio::post(io_, [tasks] { tasks->RunWhatIsLeft(); });
  }
  tasks->RunWhatIsLeft();
  tasks->Wait();
}

}  // namespace tickwell::host
