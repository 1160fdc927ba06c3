// The complex of a bumpy surface, its simplification, and the tracks of drifting particles.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <thalweg.h>

enum { SIDE = 64, PARTICLES = 200 };

static void check(ThalwegStatus status) {
  if (status == THALWEG_STATUS_OK) return;
  fprintf(stderr, "%s\n", thalweg_last_error());
  exit(1);
}

static void simplify_bumps(ThalwegEngine* engine) {
  static float heights[SIDE * SIDE];
  for (int n = 0; n < SIDE * SIDE; ++n) heights[n] = cos(0.3 * (n % SIDE)) + cos(0.3 * (n / SIDE)) + 0.1 * sin(n * n);
  const ThalwegField field = {.type = "Float32", .values = heights, .dims = {SIDE, SIDE}};

  ThalwegResult *full, *simple;
  ThalwegSettings* settings = thalweg_simplify_settings();
  check(thalweg_settings_set(settings, "Threshold", 0.1));
  check(thalweg_morse_smale(engine, &field, 1, NULL, &full));
  check(thalweg_simplify(engine, &field, 1, full, settings, &simple));

  const int32_t* basins = thalweg_result_find(simple, 3, "DescendingManifold")->values;
  printf("%zu of %zu minima stay, and the last point is in basin %d\n", thalweg_result_critical(simple, 0),
         thalweg_result_critical(full, 0), basins[SIDE * SIDE - 1]);
  thalweg_settings_free(settings);
  thalweg_result_free(full);
  thalweg_result_free(simple);
}

static void track_drift(ThalwegEngine* engine) {
  static double positions[2 * PARTICLES][3], frames[2 * PARTICLES];
  for (int n = 0; n < PARTICLES; ++n) {
    for (int axis = 0; axis < 2; ++axis) {
      positions[n][axis] = 100.0 * rand() / RAND_MAX;
      positions[PARTICLES + n][axis] = positions[n][axis] + 5;
    }
    frames[PARTICLES + n] = 1;
  }
  const ThalwegParticles particles = {.count = 2 * PARTICLES, .positions = positions[0], .frames = frames};

  ThalwegResult* tracks;
  check(thalweg_track(engine, &particles, NULL, &tracks));
  printf("%s\n", thalweg_result_status(tracks));
  thalweg_result_free(tracks);
}

int main(void) {
  ThalwegEngine* engine = thalweg_engine_new();
  printf("Thalweg %s\n", thalweg_version());
  simplify_bumps(engine);
  track_drift(engine);
  thalweg_engine_free(engine);
  return 0;
}
