typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float life;
    int bounces;
} Particle;

__kernel void particle_bounce(__global Particle *particles, float dt, int count) {
    int i = get_global_id(0);
    if (i >= count) return;
    Particle p = particles[i];
    if (p.life <= 0.0f) return;
    p.vy -= 9.8f * dt;
    if (p.y < 0.0f) {
        p.y = -p.y;
        p.vy *= -0.8f;
        p.bounces++;
    }
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    p.life -= dt;
    particles[i] = p;
}
