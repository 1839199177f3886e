// Prices an American put on a binomial tree (Cox, Ross and Rubinstein), an option per work-group of one.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STEPS 100
__kernel void american_put(__global const double *spot, __global const double *volatility, __global double *price,
                           double strike, double rate) {
    size_t id = get_global_id(0);
    double dt = 1.0 / STEPS, up = exp(volatility[id] * sqrt(dt)), discount = exp(-rate * dt);
    double p = (1.0 / discount - 1.0 / up) / (up - 1.0 / up);
    double stock[STEPS + 1], value[STEPS + 1];
    for (int j = 0; j <= STEPS; j++) {
        stock[j] = spot[id] * pow(up, 2.0 * j - STEPS);
        value[j] = fmax(strike - stock[j], 0.0);
    }
    for (int step = STEPS - 1; step >= 0; step--)
        for (int j = 0; j <= step; j++) {
            stock[j] *= up;
            value[j] = fmax(discount * (p * value[j + 1] + (1.0 - p) * value[j]), strike - stock[j]);
        }
    price[id] = value[0];
}
