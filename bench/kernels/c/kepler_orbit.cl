#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Solves Kepler's equation by Newton's method, and gives the position in the plane of the orbit.
__kernel void kepler_orbit(__global const double *mean_anomaly, __global const double *eccentricity,
                           __global double2 *position) {
    size_t i = get_global_id(0);
    double m = mean_anomaly[i], e = eccentricity[i];
    double anomaly = e < 0.8 ? m : M_PI, change;
    int iterations = 0;
    do {
        change = (anomaly - e * sin(anomaly) - m) / (1.0 - e * cos(anomaly));
        anomaly -= change;
    } while (fabs(change) > 1e-12 && ++iterations < 30);
    position[i] = (double2)(cos(anomaly) - e, sqrt(1.0 - e * e) * sin(anomaly));
}
