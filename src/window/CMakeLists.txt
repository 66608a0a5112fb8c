find_package(glfw3 3.3 REQUIRED)
find_package(X11 REQUIRED)

target_sources(gnomon-kit PRIVATE application.cpp layer.cpp menu.cpp metal_view.cpp native_window.cpp recording.cpp
                                  surface.cpp window.cpp)
target_link_libraries(gnomon-kit PRIVATE glfw X11::X11 X11::xcb)
