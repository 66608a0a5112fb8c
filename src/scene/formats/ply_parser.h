// The container of a PLY file: named elements, each with rows of typed properties.
#pragma once

#include "scene/formats/text.h"

namespace gnomon::ply {

struct Type {
  std::string_view name;
  std::string_view alias;
  size_t size;
  double full;  // The value of a colour at full strength.
  double (*load)(const char* bytes, bool swapped);
};

struct Property {
  std::string_view name;
  const Type* type = nullptr;
  const Type* countType = nullptr;  // Set for a list.
};

struct Element {
  std::string_view name;
  size_t count = 0;
  std::vector<Property> properties;

  // The position of the first of these names that it has, or -1.
  int find(std::initializer_list<std::string_view> names, bool list = false) const;
};

// The values of one row, by the position of their property.
struct Row {
  std::vector<double> scalars;
  std::vector<std::vector<double>> lists;
};

class Parser {
 public:
  explicit Parser(const Bytes& file);

  std::vector<Element> elements;
  std::vector<std::string_view> textureFiles;

  // Rows must be read in order, every one of every element.
  const Row& readRow(const Element& element);

  // Where reading has got to, for a message.
  std::string place() const;

 private:
  void readHeaderLine(Words words);
  void checkCounts() const;
  double readBinary(const Type& type);

  Bytes file_;
  std::string_view rest_;
  std::string_view format_;
  Row row_;
};

}  // namespace gnomon::ply
