// Programs run as a user runs them: with no display, or on an X server of the test's own.
#pragma once

#include <functional>
#include <string>

#include "gnomon/image.h"
#include "support/files.h"

namespace gnomon::testing {

// Polls, and gives up after a minute.
bool eventually(const std::function<bool()>& condition);

// Starts in a new folder with no DISPLAY. `command` is shell text: the variables, the program and its arguments.
class Program {
 public:
  explicit Program(const std::string& command);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // The exit code, or -1 when the program crashes or does not end.
  int wait();
  std::string output() const { return readText(logs_ / "out"); }
  std::string errors() const { return readText(logs_ / "err"); }
  bool prints(const std::string& text) const;

  ScratchFolder folder;

 private:
  ScratchFolder logs_;
  int process_ = 0;
  int code_ = -1;
};

class Desktop {
 public:
  Desktop();
  ~Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;

  // To put before a command.
  std::string variable() const { return "DISPLAY=" + name_ + " "; }
  // Waits for a window. With no window manager, it stands at the top left.
  unsigned long window() const;
  std::string title() const;
  // What the window shows now, as RGBA.
  Image picture() const;
  void resize(int width, int height) const;
  // As a window manager's close button does.
  void requestClose() const;
  void xdotool(const std::string& commands) const;

 private:
  Program server_;
  std::string name_;
  void* display_ = nullptr;
};

}  // namespace gnomon::testing
