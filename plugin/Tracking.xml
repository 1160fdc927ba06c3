<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SOMParticleTracker" class="vtkSOMParticleTracker" label="SOM Particle Tracker">
      <Documentation short_help="Link particles into trajectories, with no tuning."
                     long_help="Link particles from frame to frame, and give their trajectories and velocities.">
        Links the particles of each frame to those of the next, in 2D or 3D, with a self-organising map that learns the
        flow. It finds its own scales, and follows particles that move several spacings a frame. All frames are tracked
        at once, so playing the animation does not track again. In images it first finds the particles.
      </Documentation>

      <InputProperty name="Input" command="AddInputConnection" clean_command="RemoveAllInputs" multiple_input="1">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkPointSet"/>
          <DataType value="vtkTable"/>
          <DataType value="vtkImageData"/>
        </DataTypeDomain>
        <InputArrayDomain name="input_array" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <InputArrayDomain name="image_array" attribute_type="point" optional="1"/>
        <Documentation>
          A time series of point sets or images; or one point set or table with an array of frame numbers; or several
          inputs, each one frame. A table needs the columns x and y, and may have z.
        </Documentation>
      </InputProperty>

      <StringVectorProperty name="FrameArray" label="Frame Array" command="SetFrameArray"
                            number_of_elements="5" element_types="0 0 0 0 2"
                            default_values="0;0;0;0;(automatic)" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="input_array" none_string="(automatic)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The array of frame numbers or times. Left automatic, each time step or input is a frame, and a single input
          needs an array called frame, time or t.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1" name="vtkImageData"/>
        </Hints>
      </StringVectorProperty>

      <StringVectorProperty name="KindArray" label="Kind Array" command="SetKindArray"
                            number_of_elements="5" element_types="0 0 0 0 2"
                            default_values="0;0;0;0;(automatic)" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="input_array" none_string="(automatic)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          Only particles with equal values in this array are linked. Left automatic, it is CellDimension if the input
          has that, so that a minimum is never linked to a saddle or a maximum.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" exclude="1" name="vtkImageData"/>
        </Hints>
      </StringVectorProperty>

      <StringVectorProperty name="ImageArray" label="Image Array" command="SetImageArray"
                            number_of_elements="5" element_types="0 0 0 0 2"
                            default_values="0;0;0;0;(automatic)" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="image_array" none_string="(automatic)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The grey or RGB array of the images. Left automatic, it is the active scalars, or else the first array.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" name="vtkImageData"/>
        </Hints>
      </StringVectorProperty>

      <IntVectorProperty name="ParticleShade" label="Particle Shade" command="SetParticleShade"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="Bright"/>
          <Entry value="2" text="Dark"/>
        </EnumerationDomain>
        <Documentation>
          Whether particles are brighter or darker than their background. Auto asks each image.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" name="vtkImageData"/>
        </Hints>
      </IntVectorProperty>

      <DoubleVectorProperty name="PersistenceThreshold" label="Persistence Threshold" command="SetPersistenceThreshold"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          A peak is a particle if its persistence is above this, in the image's values. That of a lone particle is about
          its height above the background. 0 keeps the peaks that noise cannot explain.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" name="vtkImageData"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="ParticleSize" label="Particle Size" command="SetParticleSize"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The usual diameter of a particle, in the units of the coordinates. 0 measures it in each image.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" name="vtkImageData"/>
        </Hints>
      </DoubleVectorProperty>

      <IntVectorProperty name="Pairing" label="Pairing" command="SetPairing"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Sequence"/>
          <Entry value="1" text="Frame Pairs"/>
        </EnumerationDomain>
        <Documentation>
          Sequence links each frame to the next. Frame Pairs links the first to the second, the third to the fourth, and
          so on, as a double-pulse camera needs.
        </Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Method" label="Method" command="SetMethod"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Adaptive"/>
          <Entry value="1" text="Labonte"/>
          <Entry value="2" text="Ohmi"/>
          <Entry value="3" text="Sigmoid"/>
        </EnumerationDomain>
        <Documentation>
          Adaptive needs no tuning, and finds the most links. The others are the published maps, which differ in how the
          pull of a winner falls off with distance.
        </Documentation>
      </IntVectorProperty>

      <DoubleVectorProperty name="InitialRadius" label="Initial Radius" command="SetInitialRadius"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The neighbourhood's first radius. 0 takes 12.5 spacings.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1 2 3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="FinalRadius" label="Final Radius" command="SetFinalRadius"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The radius at which the map stops. 0 takes a thousandth of the first, or an eighth of a spacing if that is
          less.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1 2 3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="Alpha" label="Alpha" command="SetAlpha"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The first amplitude, up to 1. 0 takes 2 over the summed neighbourhood.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1 2 3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="Beta" label="Beta" command="SetBeta"
                            number_of_elements="1" default_values="0.9">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The factor, below 1, by which the radius shrinks in each iteration.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1 2 3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="Lambda" label="Lambda" command="SetLambda"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The sigmoid's steepness, per length. 0 takes 8 per spacing.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="Epsilon" label="Epsilon" command="SetEpsilon"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The radius of the last match. 0 takes an eighth of a spacing.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Method" values="1 2 3"/>
        </Hints>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="MaximumDisplacement" label="Maximum Displacement" command="SetMaximumDisplacement"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          No link is longer than this for each frame that it spans. With 0 the data decides.
        </Documentation>
      </DoubleVectorProperty>

      <IntVectorProperty name="MaximumGap" label="Maximum Gap" command="SetMaximumGap"
                         number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>For how many frames in a row a particle may be missing, and still keep its track.</Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Pairing" values="0"/>
        </Hints>
      </IntVectorProperty>

      <IntVectorProperty name="MinimumLength" label="Minimum Length" command="SetMinimumLength"
                         number_of_elements="1" default_values="2">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>Tracks with fewer detections are dropped, and their ParticleId is -1.</Documentation>
      </IntVectorProperty>

      <DoubleVectorProperty name="TimeStep" label="Time Step" command="SetTimeStep"
                            number_of_elements="1" default_values="1">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>The time between two frames. If the input has times, it multiplies them.</Documentation>
      </DoubleVectorProperty>

      <DoubleVectorProperty name="LengthScale" label="Length Scale" command="SetLengthScale"
                            number_of_elements="1" default_values="1">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>
          The length of one unit of the coordinates, such as a pixel. It multiplies Velocity and Acceleration, and
          leaves the points where they are.
        </Documentation>
      </DoubleVectorProperty>

      <IntVectorProperty name="Collective" command="SetCollective" number_of_elements="1" default_values="1"
                         panel_visibility="never">
        <Documentation>Tells the filter that all ranks update it together, as they do in ParaView.</Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="Device" label="Device" command="SetDevice"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="GPU"/>
          <Entry value="2" text="CPU"/>
        </EnumerationDomain>
        <Documentation>
          Where to run. Auto takes an NVIDIA GPU if there is one with enough memory, and otherwise the CPU. GPU gives an
          error instead.
        </Documentation>
      </IntVectorProperty>

      <StringVectorProperty name="Status" command="GetStatus" information_only="1" number_of_elements="1"
                            default_values="" panel_visibility="default">
        <SimpleStringInformationHelper/>
        <Hints>
          <Widget type="one_liner_wrapped"/>
        </Hints>
        <Documentation>How many links the last run made, where and how quickly, or why it failed.</Documentation>
      </StringVectorProperty>

      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
        <Documentation>The times of the frames, through which the animation plays.</Documentation>
      </DoubleVectorProperty>

      <PropertyGroup label="Detection">
        <Property name="ImageArray"/>
        <Property name="ParticleShade"/>
        <Property name="PersistenceThreshold"/>
        <Property name="ParticleSize"/>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility" name="vtkImageData"/>
        </Hints>
      </PropertyGroup>
      <PropertyGroup label="Linking">
        <Property name="Pairing"/>
        <Property name="Method"/>
        <Property name="InitialRadius"/>
        <Property name="FinalRadius"/>
        <Property name="Alpha"/>
        <Property name="Beta"/>
        <Property name="Lambda"/>
        <Property name="Epsilon"/>
        <Property name="MaximumDisplacement"/>
        <Property name="MaximumGap"/>
        <Property name="MinimumLength"/>
      </PropertyGroup>
      <PropertyGroup label="Units">
        <Property name="TimeStep"/>
        <Property name="LengthScale"/>
      </PropertyGroup>
      <PropertyGroup label="Run">
        <Property name="Device"/>
        <Property name="Status"/>
      </PropertyGroup>

      <OutputPort index="0" name="Trajectories"/>
      <OutputPort index="1" name="Particles"/>
      <OutputPort index="2" name="Table"/>
      <Hints>
        <ShowInMenu category="Thalweg" icon=":/Thalweg/icons/tracker.svg" show_in_toolbar="1"/>
        <View type="RenderView" port="0"/>
        <View type="RenderView" port="1"/>
        <RepresentationType view="RenderView" type="Point Gaussian" port="1"/>
        <View type="None" port="2"/>
        <PipelineIcon name="GEOMETRY" port="0"/>
        <PipelineIcon name="GEOMETRY" port="1"/>
        <PipelineIcon name="SpreadSheetView" port="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
