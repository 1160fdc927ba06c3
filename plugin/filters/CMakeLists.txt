vtk_module_add_module(Thalweg::Filters
  CLASSES vtkThalwegAlgorithm vtkMorseSmaleAlgorithm vtkGPUMorseSmaleComplex vtkPersistenceSimplify
          vtkSOMParticleTracker
  PRIVATE_CLASSES ImageInput ParticleInput Rows Outputs TrackOutputs)
vtk_module_link(Thalweg::Filters PRIVATE thalweg_core)
vtk_module_compile_options(Thalweg::Filters PRIVATE ${THALWEG_WARNINGS})
