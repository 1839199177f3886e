typedef struct { float3 origin, direction; } Ray;
typedef struct { float4 ball; float4 colour; } Sphere;

bool intersect(const Ray *ray, float4 ball, float *t) {
    float3 to_centre = ball.xyz - ray->origin;
    float b = dot(to_centre, ray->direction);
    float discriminant = b * b - dot(to_centre, to_centre) + ball.w * ball.w;
    if (discriminant < 0.0f) return false;
    *t = b - sqrt(discriminant);
    return *t > 0.0f;
}

__kernel void ray_spheres(__constant Sphere *spheres, int count, __global float4 *frame, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    Ray ray;
    ray.origin = (float3)(0.0f);
    ray.direction = normalize((float3)((float)x / width - 0.5f, (float)y / height - 0.5f, 1.0f));
    float nearest = INFINITY;
    int hit = -1;
    for (int i = 0; i < count; i++) {
        float t;
        if (intersect(&ray, spheres[i].ball, &t) && t < nearest) {
            nearest = t;
            hit = i;
        }
    }
    float4 colour = (float4)(0.1f);
    if (hit >= 0) {
        float3 normal = normalize(ray.origin + nearest * ray.direction - spheres[hit].ball.xyz);
        colour = spheres[hit].colour * fmax(dot(normal, (float3)(0.0f, 0.6f, -0.8f)), 0.2f);
    }
    frame[y * width + x] = colour;
}
