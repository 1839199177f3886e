"""A box of rigid water with particle-mesh Ewald, on OpenMM's OpenCL platform and on its Reference platform."""

import itertools

import numpy as np
import openmm
from openmm import unit

SPACING = 0.31  # Nanometres between molecules, which gives the density of water.
BOND, SPAN = 0.09572, 0.15139  # From oxygen to hydrogen, and between the hydrogens.
# Mass, charge and Lennard-Jones parameters of TIP3P's three atoms.
ATOMS = [(15.999, -0.834, 0.31507, 0.6364), (1.008, 0.417, 1, 0), (1.008, 0.417, 1, 0)]


def water(side: int, platform: str, properties: dict[str, str]) -> openmm.Context:
    """`side` cubed molecules on a lattice, turned at random. Naming the platform rules out a fallback."""
    system, nonbonded = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * side * SPACING)
    nonbonded.setNonbondedMethod(openmm.NonbondedForce.PME)
    nonbonded.setCutoffDistance(0.9)
    # Each platform would otherwise round the mesh to a size of its own.
    nonbonded.setPMEParameters(2.92, *[3 * side] * 3)
    system.addForce(nonbonded)

    random = np.random.default_rng(1)
    height = np.sqrt(BOND**2 - SPAN**2 / 4)
    molecule = np.array([[0, 0, 0], [SPAN / 2, height, 0], [-SPAN / 2, height, 0]])
    positions = []
    for cell in itertools.product(range(side), repeat=3):
        oxygen = system.getNumParticles()
        for mass, *parameters in ATOMS:
            system.addParticle(mass)
            nonbonded.addParticle(*parameters)
        for first, second, distance in (0, 1, BOND), (0, 2, BOND), (1, 2, SPAN):
            system.addConstraint(oxygen + first, oxygen + second, distance)
            nonbonded.addException(oxygen + first, oxygen + second, 0, 1, 0)
        turn = np.linalg.qr(random.normal(size=(3, 3))).Q
        positions.append(molecule @ turn + np.array(cell) * SPACING)

    integrator = openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform), properties)
    context.setPositions(np.concatenate(positions))
    return context


def observe(context: openmm.Context) -> tuple[float, np.ndarray, np.ndarray]:
    """Potential energy, forces and positions."""
    state = context.getState(energy=True, forces=True, positions=True)
    quantities = state.getPotentialEnergy(), state.getForces(asNumpy=True), state.getPositions(asNumpy=True)
    energy, forces, positions = (quantity.value_in_unit_system(unit.md_unit_system) for quantity in quantities)
    return energy, forces, positions


def trajectory(context: openmm.Context) -> list[tuple[float, np.ndarray, np.ndarray]]:
    start = observe(context)
    context.getIntegrator().step(20)
    return [start, observe(context)]


def main() -> None:
    reference = trajectory(water(6, "Reference", {}))
    for precision, tolerance in ("single", 1e-4), ("mixed", 1e-4), ("double", 1e-6):
        # OpenMM may leave the mesh to a plug-in of its own on a CPU device.
        states = trajectory(water(6, "OpenCL", {"Precision": precision, "UseCpuPme": "false"}))
        for steps, (energy, *vectors), (right_energy, *right_vectors) in zip((0, 20), states, reference, strict=True):
            # Of energy, forces and positions. The energy's terms nearly cancel, so the forces give its scale.
            errors = [abs(energy - right_energy) / np.linalg.norm(right_vectors[0])] + [
                np.linalg.norm(found - right) / np.linalg.norm(right)
                for found, right in zip(vectors, right_vectors, strict=True)
            ]
            print(f"OpenMM, {precision}, step {steps}: errors", *map("{:.1e}".format, errors))
            np.testing.assert_array_less(errors, tolerance)


if __name__ == "__main__":
    main()
