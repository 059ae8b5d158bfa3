"""The terms that charts and kernels share. No chart is here, so changing one compiles nothing."""
