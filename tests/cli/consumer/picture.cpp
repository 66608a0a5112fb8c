#include <gnomon/renderer.h>
#include <gnomon/staging.h>

int main(int argc, char** argv) {
  gnomon::Renderer renderer;  // First, so that the device starts while the file loads.
  gnomon::Scene scene = argc > 1 ? gnomon::loadScene(argv[1]) : gnomon::demoScene();
  const gnomon::Camera camera = gnomon::framingCamera(scene);
  scene.lights = {gnomon::defaultSun()};
  gnomon::addGround(scene);
  renderer.setScene(scene);
  const gnomon::Image image = renderer.render(camera, {.width = 320, .height = 180});
  gnomon::writeImage("picture.png", image);
}
