// A window on the screen, through GLFW.
#pragma once

#include <AppKit/AppKit.hpp>

#include "metal/presentation.h"

struct GLFWwindow;

namespace gnomon::window {

class NativeWindow {
 public:
  NativeWindow(CGSize size, NS::WindowStyleMask style);
  ~NativeWindow();
  NativeWindow(const NativeWindow&) = delete;
  NativeWindow& operator=(const NativeWindow&) = delete;

  // Gathers input for every window, waiting up to this long for some.
  static void gatherInput(double seconds);
  std::vector<NS::SharedPtr<NS::Event>> takeEvents() { return std::exchange(events_, {}); }
  bool takeDamage() { return std::exchange(damaged_, false); }
  bool closeRequested() const;

  void show();
  void centre();
  void setTitle(const char* title);
  CGSize size() const { return size_; }
  void setSize(CGSize size);
  metal::X11Window handle() const;

 private:
  NS::Event* addEvent(NS::EventType type);
  void onKey(int key, int scancode, int action);
  void onCharacter(char32_t character);
  void onButton(int button, int action);
  void onMove(double x, double y);
  void onScroll(double x, double y);
  void onResize(int width, int height) { size_ = CGSizeMake(width, height); }
  void onDamage() { damaged_ = true; }

  GLFWwindow* window_ = nullptr;
  CGSize size_;
  CGPoint cursor_{};  // From the top left.
  bool damaged_ = false;
  // Events wait here, so that the program's handlers never run inside GLFW.
  std::vector<NS::SharedPtr<NS::Event>> events_;
};

}  // namespace gnomon::window
