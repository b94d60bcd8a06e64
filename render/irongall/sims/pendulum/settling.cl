// Follows one bob until its fate is certain, as settling.py does for eight at once.
//
// Every sum and product is that of table.py, splitting.py and kernels/power.py, in the same order,
// so the bits are the same. The host defines IS_DOUBLE, SPLITS, POWER_FORM and MOST_WELLS.

#pragma OPENCL FP_CONTRACT OFF

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 pair;
#define MANTISSA_BITS 52
#define BIAS 1023
#define BITS_OF as_long
#define OF_BITS(whole) as_double((long)(whole) << MANTISSA_BITS)
#define LARGE 0x1.8p52
#define ARTANH_TERMS 11
#define EXPONENTIAL_TERMS 14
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
#define STAGES 6
#define FREE -1

// The host has rounded each of these once, as the CPU's lanes do.
typedef struct { real kick, drift, slowing; } Stage;
typedef struct {
    real restoring, half_restoring, friction, height_squared, power, depth_scale;
    real step, sixth, most_steps, root_two, twice_per_ln2, ln2;
    real artanh[11], exponential[14];  // Highest power first.
    Stage stages[STAGES];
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
    real series = polynomial(c->artanh + 11 - ARTANH_TERMS, ARTANH_TERMS, ratio * ratio);
    real log2 = clamped(((real)doublings + ratio * series * c->twice_per_ln2) * -c->power, -120, 120);
    real whole = (log2 + LARGE) - LARGE;
    series = polynomial(c->exponential + 14 - EXPONENTIAL_TERMS, EXPONENTIAL_TERMS, (log2 - whole) * c->ln2);
    return series * OF_BITS(BIAS + (int)whole);
#endif
}

real squared(pair vector) { return vector.x * vector.x + vector.y * vector.y; }

// The acceleration of a bob at rest. It also gives the potential energy.
pair pull(Table table, pair place, real *potential) {
    global const Constants *c = table.constants;
    pair total = place * -c->restoring;
    real depth = place.x * 0;
    for (int i = 0; i < table.magnet_count; i++) {
        Magnet magnet = table.magnets[i];
        pair toward = (pair)(magnet.x, magnet.y) - place;
        real square = squared(toward) + c->height_squared;
        real strength = magnet.strength * falloff(c, square);
        total += strength * toward;
        depth += strength * square;
    }
    *potential = squared(place) * c->half_restoring - depth * c->depth_scale;
    return total;
}

// Moves a bob on by one step, and returns its energy before that.
real runge_kutta(Table table, Bob *bob, real step) {
    real middle = step * (real)0.5f, friction = table.constants->friction, potential, unused;
    pair x = bob->place, v1 = bob->velocity;
    pair a1 = pull(table, x, &potential) - friction * v1;
    pair v2 = v1 + middle * a1;
    pair a2 = pull(table, x + middle * v1, &unused) - friction * v2;
    pair v3 = v1 + middle * a2;
    pair a3 = pull(table, x + middle * v2, &unused) - friction * v3;
    pair v4 = v1 + step * a3;
    pair a4 = pull(table, x + step * v3, &unused) - friction * v4;
    real sixth = step * table.constants->sixth;
    bob->place = x + sixth * (v1 + v4 + 2 * (v2 + v3));
    bob->velocity = v1 + sixth * (a1 + a4 + 2 * (a2 + a3));
    return potential + squared(v1) * (real)0.5f;
}

// The same for one long step of kicks and drifts.
real split_step(Table table, Bob *bob, bool is_first) {
    real energy = 0, potential;
    for (int i = 0; i < STAGES; i++) {
        Stage stage = table.constants->stages[i];
        pair force = pull(table, bob->place, &potential);
        if (i == 0) {
            bob->velocity += force * (is_first ? 0 : stage.kick);
            energy = potential + squared(bob->velocity) * (real)0.5f;
        }
        bob->velocity += force * stage.kick;
        bob->place += bob->velocity * stage.drift;
        bob->velocity *= stage.slowing;
    }
    return energy;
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
    real energy = 0, first_energy = 0;
    for (int i = 0; i < trap_count; i++) counted[i] = 0;
    int well = FREE;
    while (true) {
        for (int i = 0; i < (SPLITS ? 1 : STEPS_PER_CHECK); i++) {
#if SPLITS
            energy = split_step(table, &bob, taken < 1);
#else
            if (squared(bob.velocity) < stop_speed) limit = 0;
            energy = runge_kutta(table, &bob, taken < limit ? constants->step : 0);
#endif
            if (taken < 1) first_energy = energy;
            taken += SPLITS ? STEPS_PER_CHECK : 1;
        }
        for (int i = 0; i < trap_count; i++) {
            Trap trap = traps[i];
            real excess = (energy - trap.floor) * trap.per_depth - 1, share = clamped(excess, 0, 1);
            counted[i] += share * share * (3 - 2 * share);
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
