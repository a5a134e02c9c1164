format: jb-book
root: book/index
parts:
  - caption: Start
    chapters:
      - file: book/start
      - file: book/assignments
      - file: book/slides/index
  - caption: Simple regression
    numbered: 2
    chapters:
      - file: book/simple/relations
      - file: book/simple/model
      - file: book/simple/least-squares
  - caption: The matrix form
    numbered: 2
    chapters:
      - file: book/matrix/normal-equations
      - file: book/matrix/hat-matrix
  - caption: Multiple regression
    numbered: 2
    chapters:
      - file: book/multiple/predictors
      - file: book/multiple/curves
  - caption: Inference
    numbered: 2
    chapters:
      - file: book/inference/sampling
      - file: book/inference/tests
      - file: book/inference/accuracy
      - file: book/inference/diagnostics
      - file: book/inference/case-study
  - caption: Extensions
    numbered: 2
    chapters:
      - file: book/extensions/anova
      - file: book/extensions/remedies
      - file: book/extensions/selection
      - file: book/extensions/shrinkage
      - file: book/extensions/splines
      - file: book/extensions/logistic
      - file: book/extensions/adjustment
  - caption: Appendices
    chapters:
      - file: book/appendix/from-r
      - file: book/appendix/other-libraries
      - file: book/appendix/matrix-algebra
      - file: book/appendix/notation
      - file: book/appendix/formulas
      - file: book/appendix/data
      - file: book/appendix/glossary
      - file: book/appendix/reference
      - file: book/appendix/syllabus
