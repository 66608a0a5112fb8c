#pragma once

#include "NSMenu.hpp"
#include "NSWindow.hpp"

namespace NS {

enum ActivationPolicy : UInteger { ActivationPolicyRegular, ActivationPolicyAccessory, ActivationPolicyProhibited };

class Application;

class ApplicationDelegate {
 public:
  virtual ~ApplicationDelegate() = default;
  virtual void applicationWillFinishLaunching(Notification*) {}
  virtual void applicationDidFinishLaunching(Notification*) {}
  virtual bool applicationShouldTerminateAfterLastWindowClosed(Application*) { return false; }
  virtual void applicationWillTerminate(Notification*) {}
};

class Application : public Referencing<Application> {
 public:
  static Application* sharedApplication();

  ApplicationDelegate* delegate() const { return delegate_; }
  void setDelegate(const ApplicationDelegate* delegate) { delegate_ = const_cast<ApplicationDelegate*>(delegate); }
  // There is no Dock for it to affect.
  bool setActivationPolicy(ActivationPolicy) { return true; }
  void activateIgnoringOtherApps(bool ignoreOtherApps);
  // Those that are open, oldest first.
  Array* windows() const;

  // Handles events, draws views and runs the main queue until stop or terminate.
  void run();
  bool isRunning() const { return running_; }
  void stop(const Object*) { running_ = false; }
  // Ends the process with exit code 0.
  void terminate(const Object* sender);
  void sendEvent(Event* event);

  GNOMON_OBJECT_PROPERTY(Menu, mainMenu, setMainMenu);

 private:
  friend class Window;
  Application() = default;
  void notify(void (ApplicationDelegate::*method)(Notification*), NotificationName name);
  CFTimeInterval refreshViews();
  void handleInput(CFTimeInterval until);

  ApplicationDelegate* delegate_ = nullptr;
  std::vector<SharedPtr<Window>> windows_;
  bool launched_ = false;
  bool running_ = false;
  bool lastWindowClosed_ = false;
};

class RunningApplication : public Referencing<RunningApplication> {
 public:
  static RunningApplication* currentApplication() { return (new RunningApplication)->autorelease(); }
  // The executable's name.
  String* localizedName() const;
};

}  // namespace NS
