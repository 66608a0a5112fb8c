// The frame of a program from integers.grammar. It is both MSL and C++.
void note(thread ulong& hash, ulong value) { hash = (hash ^ value ^ hash >> 29) * 0x9e3779b97f4a7c15UL; }

template <class A, class B>
auto quotient(A a, B b) { return b == 0 || b == B(-1) ? a + b : a / b; }
template <class A, class B>
auto rest(A a, B b) { return b == 0 || b == B(-1) ? a - b : a % b; }
template <class T>
void exchange(thread T& a, thread T& b) { const T old = a; a = b; b = old; }

struct Record {
  uchar small;
  long big;
  int row[4];
  long weigh(short x) const { return x * small - row[x & 3]; }
  void advance(int x) {
    for (thread int& cell : row) {
      if (cell < x) return;
      cell -= x;
    }
    ++big;
  }
};

// Its destructor must run on every way out of its scope.
struct Witness {
  thread ulong& hash;
  ~Witness() { note(hash, 77); }
};

#define VARIABLES \
  char c = seed; uchar uc = seed >> 5; short s = seed >> 9; ushort us = seed >> 13; \
  int n = seed >> 17, i = 1; uint u = seed >> 21; long l = seed * 3; ulong ul = ~seed; \
  int a[4] = {n, c, us}; Record r{uc, l, {s, 1, -2, n}}, q = {}; thread int* p = &a[1]; thread Record* record = &r;
#define NOTE_VARIABLES \
  note(h, c), note(h, uc), note(h, s), note(h, us), note(h, n), note(h, u), note(h, l), note(h, ul), note(h, *p); \
  note(h, r.small + q.small), note(h, r.big - q.big); \
  for (int k = 0; k < 4; ++k) note(h, a[k]), note(h, r.row[k]), note(h, q.row[k]);

ulong inner(ulong seed, thread ulong& h, thread int& shared, device uint* memory) {
  VARIABLES
  $statement $statement $statement
  NOTE_VARIABLES
  return ul;
}

ulong outer(ulong seed, thread ulong& h, device uint* memory) {
  VARIABLES
  int shared = us;
  $statement $statement
  for (int i = 0; i < 2; ++i) l += inner(ul + u + i, h, shared, memory);
  $statement $statement
  NOTE_VARIABLES
  return shared;
}

void run(device ulong* data) {
  ulong h = 1;
  const ulong result = outer(data[0], h, (device uint*)(data + 2));
  data[0] = result;
  data[1] = h;
}
