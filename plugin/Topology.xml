<ServerManagerConfiguration>
  <!-- ParaView derives Python names from labels, so labels are public API. -->
  <ProxyGroup name="thalweg_bases">
    <SourceProxy name="MorseSmaleAlgorithm" class="vtkMorseSmaleAlgorithm">
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
        </DataTypeDomain>
        <InputArrayDomain name="input_array" attribute_type="any" number_of_components="1" optional="1"/>
        <InputArrayDomain name="input_vectors" attribute_type="any" number_of_components="2,3,4,5,6,7,8,9" optional="1"/>
        <Documentation>An image, a grid, a surface or a volume mesh with an array; or several, as blocks.</Documentation>
      </InputProperty>

      <StringVectorProperty name="ScalarField" label="Scalar Field" command="SetInputArrayToProcess"
                            number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="input_array">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The array whose topology is computed: on points, or on the cells of a grid. NaN and hidden points are holes.
          A filter that reuses another's complex takes all the Field settings from that one instead.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkTable"/>
        </Hints>
      </StringVectorProperty>

      <StringVectorProperty name="VectorField" label="Vector Field" command="SetVectorField"
                            number_of_elements="5" element_types="0 0 0 0 2" default_values_delimiter=";"
                            default_values="0;0;0;0;(none)">
        <ArrayListDomain name="array_list" input_domain_name="input_vectors" none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>An array with several components, to take in place of the scalar field.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkTable"/>
        </Hints>
      </StringVectorProperty>

      <IntVectorProperty name="Component" command="SetComponent" number_of_elements="1" default_values="-2">
        <EnumerationDomain name="enum">
          <Entry value="-2" text="Default"/>
          <Entry value="-1" text="Magnitude"/>
          <Entry value="0" text="X"/>
          <Entry value="1" text="Y"/>
          <Entry value="2" text="Z"/>
          <Entry value="3" text="3"/>
          <Entry value="4" text="4"/>
          <Entry value="5" text="5"/>
          <Entry value="6" text="6"/>
          <Entry value="7" text="7"/>
          <Entry value="8" text="8"/>
        </EnumerationDomain>
        <Documentation>
          Which number to take from an array that has several. For the vector field, the default is its magnitude.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkTable"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="Periodic" command="SetPeriodic" number_of_elements="3" default_values="0 0 0">
        <IntRangeDomain name="range" min="0 0 0" max="1 1 1"/>
        <Documentation>
          1 for each of a grid's x, y and z axes that repeats. Its last point then comes just before its first, so the
          data must not hold the first twice.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkPolyData vtkUnstructuredGrid vtkTable"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="BorderMaxima" label="Border Maxima" command="SetBorderMaxima"
                         number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Count peaks on the border, and at holes, as maxima, so that every point belongs to one. Switch this on to
          segment bright objects.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkTable"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="Gradient" command="SetGradient" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Lower Star"/>
          <Entry value="1" text="Two Pass"/>
        </EnumerationDomain>
        <Documentation>
          How cells are paired. Lower Star leaves the fewest critical points possible. Two Pass is the pairing of
          gMSC and pyms3d: choose it to compare with them.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1"
                                   name="vtkPolyData vtkUnstructuredGrid vtkTable"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="Ascending1Separatrices" label="Ascending 1-Separatrices" command="SetAscending1Separatrices"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Draw the lines from saddles up to maxima: the ridges.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Descending1Separatrices" label="Descending 1-Separatrices" command="SetDescending1Separatrices"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Draw the lines from 1-saddles down to minima: the valleys.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="SaddleConnectors" label="Saddle Connectors" command="SetSaddleConnectors"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>In a volume, draw one line for each 1-saddle and 2-saddle that a path joins.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Ascending2Separatrices" label="Ascending 2-Separatrices" command="SetAscending2Separatrices"
                         number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>In a volume, draw the walls of the 1-saddles, which part the basins of minima.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Descending2Separatrices" label="Descending 2-Separatrices" command="SetDescending2Separatrices"
                         number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>In a volume, draw the walls of the 2-saddles, which part the basins of maxima.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="MaximumGeometrySize" label="Maximum Geometry Size" command="SetMaximumGeometrySize"
                         number_of_elements="1" default_values="250000000" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          Lines with more steps than this in all, or walls with more polygons, are left out, with a warning that gives
          their size. A step takes 4 bytes, and a polygon about 40.
        </Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="AscendingSegmentation" label="Ascending Segmentation" command="SetAscendingSegmentation"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add AscendingManifold: each point's maximum, or -1 if its path leaves the domain.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="DescendingSegmentation" label="Descending Segmentation" command="SetDescendingSegmentation"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add DescendingManifold: each point's minimum.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="MorseSmaleComplexSegmentation" label="Morse-Smale Complex Segmentation" command="SetMorseSmaleComplexSegmentation"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add MorseSmaleManifold: an id for each point's pair of minimum and maximum.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Device" command="SetDevice" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="GPU"/>
          <Entry value="2" text="CPU"/>
        </EnumerationDomain>
        <Documentation>
          Where to run. The result is the same on both. Auto takes an NVIDIA GPU if there is one with enough memory,
          and otherwise the CPU. GPU gives an error instead.
        </Documentation>
      </IntVectorProperty>

      <DoubleVectorProperty name="MemoryLimit" label="Memory Limit" command="SetMemoryLimit"
                            number_of_elements="1" default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The most device memory to use, in GiB, on each rank. An image that needs more is taken in bricks, with the
          same results. 0 is what is free; Persistence Simplify then keeps to the limit of the complex before it.
        </Documentation>
      </DoubleVectorProperty>

      <StringVectorProperty name="Status" command="GetStatus" information_only="1" number_of_elements="1"
                            default_values="" panel_visibility="default">
        <SimpleStringInformationHelper/>
        <Hints>
          <Widget type="one_liner_wrapped"/>
        </Hints>
        <Documentation>Where the last run took place and how long it took, or why it failed.</Documentation>
      </StringVectorProperty>

      <PropertyGroup label="Field">
        <Property name="ScalarField"/>
        <Property name="VectorField"/>
        <Property name="Component"/>
        <Property name="Periodic"/>
        <Property name="BorderMaxima"/>
        <Property name="Gradient"/>
      </PropertyGroup>
      <PropertyGroup label="Separatrices">
        <Property name="Ascending1Separatrices"/>
        <Property name="Descending1Separatrices"/>
        <Property name="SaddleConnectors"/>
        <Property name="Ascending2Separatrices"/>
        <Property name="Descending2Separatrices"/>
        <Property name="MaximumGeometrySize"/>
      </PropertyGroup>
      <PropertyGroup label="Segmentation">
        <Property name="AscendingSegmentation"/>
        <Property name="DescendingSegmentation"/>
        <Property name="MorseSmaleComplexSegmentation"/>
      </PropertyGroup>
      <PropertyGroup label="Run">
        <Property name="Device"/>
        <Property name="MemoryLimit"/>
        <Property name="Status"/>
      </PropertyGroup>

      <OutputPort index="0" name="Critical Points"/>
      <OutputPort index="1" name="1-Separatrices"/>
      <OutputPort index="2" name="2-Separatrices"/>
      <OutputPort index="3" name="Segmentation"/>
      <OutputPort index="4" name="Arcs"/>
    </SourceProxy>
  </ProxyGroup>

  <ProxyGroup name="filters">
    <SourceProxy name="GPUMorseSmaleComplex" class="vtkGPUMorseSmaleComplex" label="GPU Morse-Smale Complex"
                 base_proxygroup="thalweg_bases" base_proxyname="MorseSmaleAlgorithm">
      <Documentation short_help="Compute the exact Morse-Smale complex of a scalar field."
                     long_help="Compute critical points, separatrices and segmentations of a scalar field.">
        Computes the discrete Morse-Smale complex of a scalar field on a grid or a mesh: its minima, saddles and maxima,
        the gradient paths between them, and the region that belongs to each extremum. It runs on an NVIDIA GPU or on all
        CPU cores, with the same result.
      </Documentation>
      <Hints>
        <ShowInMenu category="Thalweg" icon=":/Thalweg/icons/complex.svg" show_in_toolbar="1"/>
        <RepresentationType view="RenderView" type="Point Gaussian" port="0"/>
        <!-- Lines of noise are slow to draw, and would stay in front of those of Persistence Simplify. -->
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <View type="None" port="4"/>
      </Hints>
    </SourceProxy>

    <SourceProxy name="PersistenceSimplify" class="vtkPersistenceSimplify" label="Persistence Simplify"
                 base_proxygroup="thalweg_bases" base_proxyname="MorseSmaleAlgorithm">
      <Documentation short_help="Remove the noise from a Morse-Smale complex, by persistence."
                     long_help="Simplify a Morse-Smale complex and its field, and give the persistence diagram.">
        Cancels the pairs of critical points whose values differ least. It gives the simplified complex, segmentation
        and scalar field, the persistence diagram and the persistence curve. A new threshold recomputes neither the
        gradient nor the pairs.
      </Documentation>

      <InputProperty name="Input" command="SetInputConnection" override="1">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
          <DataType value="vtkTable"/>
        </DataTypeDomain>
        <InputArrayDomain name="input_array" attribute_type="any" number_of_components="1" optional="1"/>
        <InputArrayDomain name="input_vectors" attribute_type="any" number_of_components="2,3,4,5,6,7,8,9" optional="1"/>
        <Documentation>
          Any output of GPU Morse-Smale Complex or of Persistence Simplify, whose field, domain options and complex are
          then reused; or anything that GPU Morse-Smale Complex takes.
        </Documentation>
      </InputProperty>

      <IntVectorProperty name="ThresholdMode" label="Threshold Mode" command="SetThresholdMode"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Fraction of Range"/>
          <Entry value="1" text="Absolute"/>
          <Entry value="2" text="Keep Maxima"/>
          <Entry value="3" text="Keep Minima"/>
        </EnumerationDomain>
        <Documentation>
          How far to simplify: up to a fraction of the field's range, up to a difference in its own units, or until a
          number of maxima or minima is left.
        </Documentation>
      </IntVectorProperty>

      <DoubleVectorProperty name="Threshold" label="Threshold" command="SetThreshold"
                            number_of_elements="1" default_values="0.05">
        <DoubleRangeDomain name="range" min="0" max="1"/>
        <Documentation>
          Pairs with this persistence or less go. An absolute value above the slider's end can be typed.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ThresholdMode" values="0 1"/>
        </Hints>
      </DoubleVectorProperty>

      <IntVectorProperty name="Count" label="Count" command="SetCount"
                         number_of_elements="1" default_values="10">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          How many extrema to keep. Other pairs go up to the persistence of the last one that went.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="ThresholdMode" values="2 3"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="Method" label="Method" command="SetMethod"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Exact"/>
          <Entry value="1" text="Cancellation"/>
        </EnumerationDomain>
        <Documentation>
          Exact leaves just the pairs above the threshold. Cancellation is the method of gMSC and pyms3d: it runs on
          the CPU, is much slower, and leaves saddles that it cannot cancel.
        </Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Slicing" label="Slicing" command="SetSlicing"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="XX+YY+ZZ"/>
          <Entry value="1" text="XYZ+XYZ"/>
          <Entry value="2" text="Serial"/>
        </EnumerationDomain>
        <Documentation>
          The axes along which six parallel passes cut the image into slabs, before a serial finish. With a number of
          extrema to keep, only the serial pass runs.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="Conservative" label="Conservative" command="SetConservative"
                         number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Whether an arc that a slab cannot cancel also freezes its ends and their neighbours for that pass.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="MaximumArcs" label="Maximum Arcs" command="SetMaximumArcs"
                         number_of_elements="1" default_values="100000000" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>
          Cancellation stops with an error once it has made more arcs than this. One takes about 40 bytes.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="MinimumPairs" label="Minimum Pairs" command="SetMinimumPairs"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Cancel pairs of a minimum and a saddle.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="SaddlePairs" label="Saddle Pairs" command="SetSaddlePairs"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>In a volume, cancel pairs of two saddles.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="MaximumPairs" label="Maximum Pairs" command="SetMaximumPairs"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Cancel pairs of a saddle and a maximum.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="SeparatrixSmoothing" label="Separatrix Smoothing" command="SetSeparatrixSmoothing"
                         number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0" max="100"/>
        <Documentation>Rounds of smoothing for the separatrices, up to 1000. Their ends stay fixed.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="SimplifiedField" label="Simplified Field" command="SetSimplifiedField"
                         number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add the field with its cancelled basins filled and its cancelled peaks cut off.</Documentation>
      </IntVectorProperty>

      <!-- A group stands where its first property would, so ScalarField brings this one to the top. -->
      <PropertyGroup label="Simplification">
        <Property name="ScalarField"/>
        <Property name="ThresholdMode"/>
        <Property name="Threshold"/>
        <Property name="Count"/>
        <Property name="Method"/>
        <Property name="Slicing"/>
        <Property name="Conservative"/>
        <Property name="MaximumArcs"/>
        <Property name="MinimumPairs"/>
        <Property name="SaddlePairs"/>
        <Property name="MaximumPairs"/>
        <Property name="SeparatrixSmoothing"/>
        <Property name="SimplifiedField"/>
      </PropertyGroup>

      <OutputPort index="5" name="Persistence Diagram"/>
      <OutputPort index="6" name="Persistence Curve"/>
      <Hints>
        <ShowInMenu category="Thalweg" icon=":/Thalweg/icons/simplify.svg" show_in_toolbar="1"/>
        <RepresentationType view="RenderView" type="Point Gaussian" port="0"/>
        <View type="None" port="2"/>
        <View type="None" port="4"/>
        <View type="None" port="5"/>
        <View type="XYChartView" port="6"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
