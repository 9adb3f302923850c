TestParameters:
  marks: [skip-gfx900]

GlobalParameters:
  EnqueuesPerSync: 4
  SyncsPerBenchmark: 5
  NumElementsToValidate: -1
  BoundsCheck: True
  MaxWorkspaceSize: 1073741824
  PrintSolutionRejectionReason: False
  PrintWinnersOnly: True

BenchmarkProblems:
  # A long length as two kernels, in a map's own terms.
  -
    - OperationType: FFT
      DataType: d
      Batch: 8
    - BenchmarkCommonParameters:
        - scheme: [L1D_CC]
      ForkParameters:
        - split: [64, 128]
        - sbcc.tpb: [8, 16]
        - sbcc.half_lds: [False, True]
        - sbcc.use_3steps: [False, True]
        - sbrc.wgs: [128, 256]
      BenchmarkFinalParameters:
        - ProblemSizes:
          - Exact: [8192]

  # Real planes on the planner's trees, with settings that need map version 4.
  -
    - OperationType: FFT
      DataType: s
      Type: r2c
    - ForkParameters:
        - wgs: [128, 256]
        - joined_points: [0, 16]
        - derived_twiddles: [False, True]
      BenchmarkFinalParameters:
        - ProblemSizes:
          - Exact: {length: [40, 80], batch: 16}
