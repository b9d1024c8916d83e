"""The processes that train together: those of mpirun, or this one alone."""

import os
import sys

import ocellus
from ocellus import Tensor

# Open MPI sets the first, and MPICH and Slurm set one of the others.
LAUNCHER_VARIABLES = "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"


class Alone:
    rank, count, rank_on_host = 0, 1, 0

    def mean(self, value: float) -> float:
        return value

    def average(self, gradients: Tensor) -> None:
        """Leaves in each rank's tensor the mean of them all."""

    def abort(self, status: int) -> None:
        """Ends all ranks. The others would wait for this one for ever."""
        sys.exit(status)

    def create_context(self) -> ocellus.Context:
        """A host's ranks take its GPUs in turn, unless OCELLUS_DEVICE names a device."""
        gpus = [index for index, device in enumerate(ocellus.devices()) if device.type == "GPU"]
        if self.count == 1 or not gpus or os.environ.get("OCELLUS_DEVICE"):
            return ocellus.Context()
        return ocellus.Context(gpus[self.rank_on_host % len(gpus)])


class Together(Alone):
    def __init__(self) -> None:
        try:
            from mpi4py import MPI
        except ImportError:
            sys.exit("training under mpirun needs the package mpi4py")
        self.world, self.in_place = MPI.COMM_WORLD, MPI.IN_PLACE
        self.rank, self.count = self.world.rank, self.world.size
        self.rank_on_host = self.world.Split_type(MPI.COMM_TYPE_SHARED).rank

    def mean(self, value: float) -> float:
        return float(self.world.allreduce(value) / self.count)

    def average(self, gradients: Tensor) -> None:
        total = gradients.numpy()
        self.world.Allreduce(self.in_place, total)
        total /= self.count
        gradients[:] = total

    def abort(self, status: int) -> None:
        self.world.Abort(status)


def find_ranks() -> Alone:
    return Together() if any(name in os.environ for name in LAUNCHER_VARIABLES) else Alone()
