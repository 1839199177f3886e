//! The weftcl OpenCL driver, as an installable client driver.
