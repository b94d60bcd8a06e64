// Follows one bob until its fate is certain, as settling.py does for eight at once.
//
// Every sum and product is that of table.py, adaptive.py and kernels/power.py, in the same order,
// so the bits are the same. The host defines IS_DOUBLE, IS_ADAPTIVE, POWER_FORM and MOST_WELLS.

#pragma OPENCL FP_CONTRACT OFF

#define MOST_ARTANH_TERMS 11
#define MOST_EXPONENTIAL_TERMS 14

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 pair;
#define MANTISSA_BITS 52
#define BIAS 1023
#define BITS_OF as_long
#define OF_BITS(whole) as_double((long)(whole) << MANTISSA_BITS)
#define LARGE 0x1.8p52
#define ARTANH_TERMS MOST_ARTANH_TERMS
#define EXPONENTIAL_TERMS MOST_EXPONENTIAL_TERMS
#else
typedef float real;
typedef float2 pair;
#define MANTISSA_BITS 23
#define BIAS 127
#define BITS_OF as_int
#define OF_BITS(whole) as_float((whole) << MANTISSA_BITS)
#define LARGE 0x1.8p23f
#define ARTANH_TERMS 5
#define EXPONENTIAL_TERMS 8
#endif

#define STEPS_PER_CHECK 4
#define STAGES 5
#define LEAST_STEPS 0.125f
#define FREE -1

// The host has rounded each of these once, as the CPU's lanes do.
typedef struct {
    real restoring, half_restoring, friction, height_squared, power, depth_scale;
    real step, sixth, most_steps, root_two, twice_per_ln2, ln2;
    real radians, well_weight, slow_rate_squared, per_step, twenty_fourth, g, quarter_g, g_squared;
    real artanh[MOST_ARTANH_TERMS], exponential[MOST_EXPONENTIAL_TERMS];  // Highest power first.
    real weights[STAGES + 2][STAGES];
} Constants;
typedef struct { real x, y, strength; } Magnet;
typedef struct { real x, y, radius_squared, floor, per_depth, is_tied, plain_steps, stop_speed; } Trap;
typedef struct { real x, y, well, counted, first_energy; } Ending;

typedef struct {
    global const Constants *constants;
    global const Magnet *magnets;
    int magnet_count;
} Table;
typedef struct { pair place, velocity; } Bob;
typedef struct { pair pull; real potential, stiffness, nearest_squared; } Surroundings;

real polynomial(global const real *coefficients, int count, real x) {
    real total = x * 0;
    for (int i = 0; i < count; i++) total = total * x + coefficients[i];
    return total;
}

real clamped(real x, real low, real high) {
    x = x > low ? x : low;
    return x < high ? x : high;
}

real falloff(global const Constants *c, real square) {
#if POWER_FORM == 3
    return 1 / (square * sqrt(square));
#elif POWER_FORM == 5
    return 1 / (square * square * sqrt(square));
#else
    int doublings = (int)(BITS_OF(square * c->root_two) >> MANTISSA_BITS) - BIAS;
    real mantissa = square * OF_BITS(BIAS - doublings);
    real ratio = (mantissa - 1) / (mantissa + 1);
    real series = polynomial(c->artanh + MOST_ARTANH_TERMS - ARTANH_TERMS, ARTANH_TERMS, ratio * ratio);
    real log2 = clamped(((real)doublings + ratio * series * c->twice_per_ln2) * -c->power, -120, 120);
    real whole = (log2 + LARGE) - LARGE;
    series = polynomial(c->exponential + MOST_EXPONENTIAL_TERMS - EXPONENTIAL_TERMS, EXPONENTIAL_TERMS, (log2 - whole) * c->ln2);
    return series * OF_BITS(BIAS + (int)whole);
#endif
}

real squared(pair vector) { return vector.x * vector.x + vector.y * vector.y; }

Surroundings surroundings(Table table, pair place) {
    global const Constants *c = table.constants;
    Surroundings found = {place * -c->restoring, 0, 0, 0x1p100f};
    real depth = place.x * 0;
    for (int i = 0; i < table.magnet_count; i++) {
        Magnet magnet = table.magnets[i];
        pair toward = (pair)(magnet.x, magnet.y) - place;
        real square = squared(toward) + c->height_squared;
        real strength = magnet.strength * falloff(c, square);
        found.pull += strength * toward;
        depth += strength * square;
        found.stiffness += fabs(strength);
        found.nearest_squared = min(found.nearest_squared, square);
    }
    found.potential = squared(place) * c->half_restoring - depth * c->depth_scale;
    return found;
}

// Moves a bob on by one step, and returns its energy before that.
real runge_kutta(Table table, Bob *bob, real step) {
    real middle = step * (real)0.5f, friction = table.constants->friction;
    pair x = bob->place, v1 = bob->velocity;
    Surroundings here = surroundings(table, x);
    pair a1 = here.pull - friction * v1;
    pair v2 = v1 + middle * a1;
    pair a2 = surroundings(table, x + middle * v1).pull - friction * v2;
    pair v3 = v1 + middle * a2;
    pair a3 = surroundings(table, x + middle * v2).pull - friction * v3;
    pair v4 = v1 + step * a3;
    pair a4 = surroundings(table, x + step * v3).pull - friction * v4;
    real sixth = step * table.constants->sixth;
    bob->place = x + sixth * (v1 + v4 + 2 * (v2 + v3));
    bob->velocity = v1 + sixth * (a1 + a4 + 2 * (a2 + a3));
    return here.potential + squared(v1) * (real)0.5f;
}

pair weighted(global const real *weights, const pair *pushes, int stages) {
    pair total = pushes[0] * weights[0];
    for (int i = 1; i < stages; i++) total += pushes[i] * weights[i];
    return total;
}

// The same for a step of the length that suits the bob's place, which it also gives.
real adaptive_step(Table table, Bob *bob, real *length) {
    global const Constants *c = table.constants;
    Surroundings here = surroundings(table, bob->place);
    real speed_squared = squared(bob->velocity);
    real swinging = here.stiffness * c->well_weight + c->slow_rate_squared;
    real step = *length = c->radians / sqrt(swinging + speed_squared / here.nearest_squared);
    real z = step * c->quarter_g, grown = 1, shrunk = 1;
    real even = 1 + z * z * ((real)0.5f + z * z * c->twenty_fourth), odd = z + z * z * z * c->sixth;
    pair rate = bob->velocity + c->g * bob->place, pushes[STAGES];
    pushes[0] = here.pull + bob->place * c->g_squared;
    for (int i = 1; i < STAGES; i++) {
        grown *= even + odd;
        shrunk *= even - odd;
        pair moved = step * (rate * (i * (real)0.25f) + step * weighted(c->weights[i], pushes, i));
        pair place = (bob->place + moved) * shrunk;
        pushes[i] = (surroundings(table, place).pull + place * c->g_squared) * grown;
    }
    pair scaled = bob->place + step * (rate + step * weighted(c->weights[STAGES], pushes, STAGES));
    rate += step * weighted(c->weights[STAGES + 1], pushes, STAGES);
    *bob = (Bob){scaled * shrunk, (rate - c->g * scaled) * shrunk};
    return here.potential + speed_squared * (real)0.5f;
}

kernel void settle(
    int count, global const real *release, global const Constants *constants,
    global const Magnet *magnets, int magnet_count, global const Trap *traps, int trap_count,
    global Ending *endings
) {
    int id = get_global_id(0);
    if (id >= count) return;
    Table table = {constants, magnets, magnet_count};
    Bob bob = {vload2(id, release), (pair)0};
    real counted[MOST_WELLS], taken = 0, limit = constants->most_steps, stop_speed = 0;
    real energy = 0, first_energy = 0, steps = 0, checks = 1;
    for (int i = 0; i < trap_count; i++) counted[i] = 0;
    int well = FREE;
    while (true) {
#if IS_ADAPTIVE
        real step, earlier = steps;
        energy = adaptive_step(table, &bob, &step);
        if (taken == 0) first_energy = energy;
        steps = step * constants->per_step;
        taken += steps > LEAST_STEPS ? steps : LEAST_STEPS;
        checks = (earlier + steps) * ((real)0.5f / STEPS_PER_CHECK);
#else
        for (int i = 0; i < STEPS_PER_CHECK; i++, taken += 1) {
            if (squared(bob.velocity) < stop_speed) limit = 0;
            energy = runge_kutta(table, &bob, taken < limit ? constants->step : 0);
            if (taken == 0) first_energy = energy;
        }
#endif
        for (int i = 0; i < trap_count; i++) {
            Trap trap = traps[i];
            real excess = (energy - trap.floor) * trap.per_depth - 1, share = clamped(excess, 0, 1);
            counted[i] += share * share * (3 - 2 * share) * checks;
            if (squared(bob.place - (pair)(trap.x, trap.y)) < trap.radius_squared && excess < 0) well = i;
        }
        if (taken >= limit || (well != FREE && !traps[well].is_tied)) break;
        if (well != FREE) {  // The plain rule must choose between its magnets.
            limit = min(limit, traps[well].plain_steps);
            stop_speed = traps[well].stop_speed;
        }
    }
    endings[id] = (Ending){bob.place.x, bob.place.y, well, well == FREE ? 0 : counted[well], first_energy};
}
