"""OpenCV's operations on UMat, each checked against the same call on a numpy array, which runs OpenCV's CPU code."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import launches
import numpy as np

# OpenCV ignores CPU devices unless told otherwise, and hides errors.
os.environ |= {"OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_RAISE_ERROR": "1"}


@dataclass
class Operation:
    """A call on the named pictures. OpenCV's two paths round differently, so a share of values may be further off."""

    inputs: str
    call: Callable[..., Any]
    tolerance: float = 0
    outliers: float = 0

    def run(self, pictures: dict[str, Any]) -> Any:
        return self.call(*(pictures[name] for name in self.inputs.split()))


CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (5, 5))
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
TURN = cv2.getRotationMatrix2D((100, 80), 17, 1.1)
TILT = np.array([[1, 0.1, 3], [0.05, 1, -2], [1e-4, 2e-4, 1]])

FILTERS = {
    "cvtColor grey": Operation("colour", lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 1),
    "GaussianBlur": Operation("grey", lambda image: cv2.GaussianBlur(image, (7, 7), 1.5), 2),
    "blur": Operation("grey", lambda image: cv2.blur(image, (5, 5)), 1),
    "medianBlur": Operation("grey", lambda image: cv2.medianBlur(image, 5)),
    "bilateralFilter": Operation("grey", lambda image: cv2.bilateralFilter(image, 5, 30, 3), 1),
    "filter2D": Operation("grey", lambda image: cv2.filter2D(image, -1, SHARPEN), 1),
    "Sobel": Operation("grey", lambda image: cv2.Sobel(image, cv2.CV_32F, 1, 0)),
    "erode": Operation("grey", lambda image: cv2.erode(image, CROSS)),
    "Canny": Operation("grey", lambda image: cv2.Canny(image, 60, 160), 0, 0.01),
    "resize linear": Operation("colour", lambda image: cv2.resize(image, None, fx=0.7, fy=0.7), 1),
    "warpAffine": Operation("grey", lambda image: cv2.warpAffine(image, TURN, (0, 0)), 1, 0.01),
    "equalizeHist": Operation("grey", cv2.equalizeHist, 1),
}
OPERATIONS = FILTERS | {
    "add": Operation("grey other", cv2.add),
    "absdiff": Operation("grey other", cv2.absdiff),
    "multiply": Operation("real real", cv2.multiply, 1e-6),
    "addWeighted": Operation("grey other", lambda first, second: cv2.addWeighted(first, 0.3, second, 0.6, 5), 1),
    "bitwise_xor": Operation("grey other", cv2.bitwise_xor),
    "compare": Operation("grey other", lambda first, second: cv2.compare(first, second, cv2.CMP_GT)),
    "exp": Operation("real", cv2.exp, 1e-5),
    "magnitude": Operation("real real", cv2.magnitude, 1e-5),
    "threshold": Operation("grey", lambda image: cv2.threshold(image, 120, 255, cv2.THRESH_BINARY)[1]),
    "cvtColor HSV": Operation("colour", lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2HSV), 1),
    "cvtColor Lab": Operation("colour", lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2Lab), 1),
    "split": Operation("colour", lambda image: cv2.split(image)[1]),
    "transpose": Operation("colour", cv2.transpose),
    "flip": Operation("grey", lambda image: cv2.flip(image, -1)),
    "merge": Operation("grey other", lambda first, second: cv2.merge([first, second, first])),
    "sumElems": Operation("grey", cv2.sumElems),
    "countNonZero": Operation("grey", cv2.countNonZero),
    "minMaxLoc": Operation("real", lambda image: cv2.minMaxLoc(image)[:2]),
    "convertScaleAbs": Operation("real", lambda image: cv2.convertScaleAbs(image, alpha=300, beta=-100), 1),
    "reduce": Operation("real", lambda image: cv2.reduce(image, 1, cv2.REDUCE_SUM), 1e-2),
    "integral": Operation("grey", cv2.integral),
    "dilate": Operation("colour", lambda image: cv2.dilate(image, CROSS)),
    "Laplacian": Operation("real", lambda image: cv2.Laplacian(image, -1, ksize=5), 1e-4),
    "pyrDown": Operation("grey", cv2.pyrDown, 1),
    "pyrUp": Operation("grey", cv2.pyrUp, 1),
    "resize area": Operation("grey", lambda image: cv2.resize(image, (100, 75), interpolation=cv2.INTER_AREA), 1),
    "warpPerspective": Operation("grey", lambda image: cv2.warpPerspective(image, TILT, (0, 0)), 1, 0.01),
    "CLAHE": Operation("grey", lambda image: cv2.createCLAHE().apply(image), 1),
    "cornerHarris": Operation("real", lambda image: cv2.cornerHarris(image, 3, 3, 0.04), 1e-5),
    "matchTemplate": Operation("real patch", lambda image, patch: cv2.matchTemplate(image, patch, cv2.TM_SQDIFF), 1e-2),
    "dft": Operation("real", lambda image: cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT), 0.05),
    "accumulate": Operation("grey real", lambda image, total: cv2.accumulate(image, cv2.add(total, total)), 1e-4),
    "fastNlMeansDenoising": Operation("patch8", cv2.fastNlMeansDenoising, 1),
}


def make_pictures(width: int, height: int) -> dict[str, np.ndarray]:
    """Smooth shapes with a little noise, so that edges and histograms are not trivial."""
    random = np.random.default_rng(1)
    coarse = random.integers(0, 240, (height // 12, width // 12, 3), np.uint8)
    colour = cv2.resize(coarse, (width, height)) + random.integers(0, 16, (height, width, 3), np.uint8)
    grey = colour[..., 0].copy()
    real = grey.astype(np.float32) / 255
    patches = {"patch": real[20:29, 30:41].copy(), "patch8": grey[:48, :64].copy()}
    return {"colour": colour, "grey": grey, "other": colour[..., 1].copy(), "real": real} | patches


def upload(pictures: dict[str, Any]) -> dict[str, Any]:
    if not cv2.ocl.useOpenCL():
        sys.exit("OpenCV found no OpenCL device")
    return {name: cv2.UMat(picture) for name, picture in pictures.items()}


def download(result: Any) -> np.ndarray:
    return np.asarray(result.get() if isinstance(result, cv2.UMat) else result)


def fault(operation: Operation, result: np.ndarray, pictures: dict[str, np.ndarray]) -> str | None:
    """What is wrong with a result, if anything."""
    expected = download(operation.run(pictures))
    if result.size != expected.size:
        return f"has shape {result.shape}, not {expected.shape}"
    error = np.abs(result.ravel().astype(np.float64) - expected.ravel())
    share = np.mean(~(error <= operation.tolerance))
    return f"{share:.2%} of values are wrong, by up to {error.max()}" if share > operation.outliers else None


def main() -> None:
    launches.report_compilations()
    # A cached binary would hide a failure to build from source.
    os.environ["OPENCV_OPENCL_CACHE_ENABLE"] = "0"
    pictures = make_pictures(360, 250)
    on_device = upload(pictures)
    failures = 0
    for name, operation in OPERATIONS.items():
        with launches.captured() as output:
            result = download(operation.run(on_device))
        problem = fault(operation, result, pictures) if output.shows_a_launch else "ran no kernel"
        if problem:
            failures += 1
            print(f"{name}: {problem}\n{output.text}")
    print(f"OpenCV: {len(OPERATIONS) - failures} of {len(OPERATIONS)} operations ran kernels and are right")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()
