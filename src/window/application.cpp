#include <fmt/core.h>

#include <AppKit/AppKit.hpp>
#include <algorithm>
#include <cerrno>
#include <thread>

#include "window/fail.h"
#include "window/layer.h"
#include "window/native_window.h"
#include "window/recording.h"

namespace NS {
namespace {

using namespace gnomon::window;

// Nothing wakes the loop for a block on the main queue, so it looks this often.
constexpr CFTimeInterval kLongestWait = 0.01;
constexpr CFTimeInterval kLongestGapInRecording = 60;

struct Monitor : Object {
  EventMask mask = 0;
  Event::Handler handler;
};

std::vector<SharedPtr<Monitor>>& monitors() {
  static auto* const all = new std::vector<SharedPtr<Monitor>>;
  return *all;
}

// A recording has no user to close the window of a program that has stopped drawing.
class Watchdog {
 public:
  void check(const Recording& recording) {
    const CFTimeInterval now = CACurrentMediaTime();
    if (std::exchange(frames_, recording.presented()) != recording.presented()) lastFrame_ = now;
    if (now - lastFrame_ < kLongestGapInRecording) return;
    finishPresenting();
    if (frames_ != recording.presented()) return;
    fail(fmt::format("GNOMON_FRAMES: the program has presented {} frames, and then none for {} seconds", frames_,
                     kLongestGapInRecording));
  }

 private:
  size_t frames_ = 0;
  CFTimeInterval lastFrame_ = CACurrentMediaTime();
};

}  // namespace

Object* Event::addLocalMonitorForEventsMatchingMask(EventMask mask, const Handler& handler) {
  Monitor* monitor = monitors().emplace_back(TransferPtr(new Monitor)).get();
  monitor->mask = mask;
  monitor->handler = handler;
  return monitor;
}

void Event::removeMonitor(Object* monitor) {
  std::erase_if(monitors(), [&](const SharedPtr<Monitor>& other) { return other.get() == monitor; });
}

String* RunningApplication::localizedName() const {
  return String::string(program_invocation_short_name, UTF8StringEncoding);
}

Application* Application::sharedApplication() {
  static auto* const application = new Application;
  return application;
}

Array* Application::windows() const {
  std::vector<const Object*> objects(windows_.size());
  std::ranges::transform(windows_, objects.begin(), &SharedPtr<Window>::get);
  return Array::array(objects.data(), objects.size());
}

void Application::activateIgnoringOtherApps(bool) {
  if (!windows_.empty()) windows_.back()->makeKeyAndOrderFront(nullptr);
}

void Application::notify(void (ApplicationDelegate::*method)(Notification*), NotificationName name) {
  if (delegate_) (delegate_->*method)(TransferPtr(Notification::alloc()->init(name, this)).get());
}

void Application::sendEvent(Event* event) {
  // A copy, because a handler may add or remove monitors.
  for (const SharedPtr<Monitor>& monitor : std::vector(monitors())) {
    const bool wanted = (monitor->mask & EventMaskFromType(event->type())) && std::ranges::count(monitors(), monitor);
    if (wanted) event = monitor->handler(event);
    if (!event) return;
  }
  if (event->type() == EventTypeKeyDown && mainMenu()) RetainPtr(mainMenu())->performKeyEquivalent(event);
}

CFTimeInterval Application::refreshViews() {
  CFTimeInterval next = CACurrentMediaTime() + kLongestWait;
  for (const SharedPtr<Window>& window : std::vector(windows_)) {
    const Recording* recording = Recording::active();
    if (recording && recording->enough(drawablesInUse())) break;
    const SharedPtr<View> view = RetainPtr(window->contentView());
    if (view && window->isVisible()) next = std::min(next, view->refresh());
  }
  return next;
}

void Application::handleInput(CFTimeInterval until) {
  const double wait = until - CACurrentMediaTime();
  if (Recording::active() || windows_.empty()) return std::this_thread::sleep_for(std::chrono::duration<double>(wait));
  NativeWindow::gatherInput(wait);
  for (const SharedPtr<Window>& window : std::vector(windows_)) window->handleInput();
}

void Application::run() {
  const Recording* recording = Recording::active();
  running_ = true;
  if (!std::exchange(launched_, true)) {
    // What these autorelease goes to the caller's pool, on which some programs rely.
    notify(&ApplicationDelegate::applicationWillFinishLaunching,
           MTLSTR("NSApplicationWillFinishLaunchingNotification"));
    notify(&ApplicationDelegate::applicationDidFinishLaunching, MTLSTR("NSApplicationDidFinishLaunchingNotification"));
  }
  Watchdog watchdog;
  while (running_) {
    const auto pool = TransferPtr(AutoreleasePool::alloc()->init());
    gnomon_dispatch_drain_main_queue();
    handleInput(refreshViews());
    if (recording) watchdog.check(*recording);
    const bool closed = std::exchange(lastWindowClosed_, false) && windows_.empty();
    if (closed && delegate_ && delegate_->applicationShouldTerminateAfterLastWindowClosed(this)) terminate(nullptr);
    if (recording && recording->enough()) terminate(nullptr);
  }
  finishPresenting();
}

void Application::terminate(const Object*) {
  // The delegate may call terminate again.
  if (static bool terminating = false; std::exchange(terminating, true)) return;
  finishPresenting();
  notify(&ApplicationDelegate::applicationWillTerminate, MTLSTR("NSApplicationWillTerminateNotification"));
  while (!windows_.empty()) windows_.back()->close();
  std::exit(EXIT_SUCCESS);
}

}  // namespace NS
