<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <!-- OpenDataFile takes the first reader by name that can read a file. With a small letter this one comes last, so
         scripts keep getting ParaView's own readers for .csv, .txt and .dat. Python's name comes from the label. -->
    <SourceProxy name="thalwegParticleTableReader" class="vtkParticleTableReader" label="Particle Table Reader">
      <Documentation short_help="Read a table of particles as points."
                     long_help="Read particles from trackpy, TrackMate, ImageJ, OpenPTV, MyPTV, DaVis or any table.">
        Reads each row of a table as a point, and each column as an array. It finds the separator, the header and the
        columns by itself. Several files are a time series. The output goes straight into SOM Particle Tracker.
      </Documentation>

      <StringVectorProperty name="FileName" label="File Name" command="AddFileName" clean_command="RemoveAllFileNames"
                            repeat_command="1" number_of_elements="0" animateable="0" panel_visibility="never">
        <FileListDomain name="files"/>
        <Documentation>One file, or a series.</Documentation>
      </StringVectorProperty>

      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
        <Documentation>A series has a time step for each file, counted from 0.</Documentation>
      </DoubleVectorProperty>

      <StringVectorProperty name="XColumn" label="X Column" command="SetXColumn"
                            number_of_elements="1" default_values="">
        <Hints>
          <PlaceholderText>automatic</PlaceholderText>
        </Hints>
        <Documentation>The column of x: its name, or its number from 1.</Documentation>
      </StringVectorProperty>

      <StringVectorProperty name="YColumn" label="Y Column" command="SetYColumn"
                            number_of_elements="1" default_values="">
        <Hints>
          <PlaceholderText>automatic</PlaceholderText>
        </Hints>
        <Documentation>The column of y: its name, or its number from 1.</Documentation>
      </StringVectorProperty>

      <StringVectorProperty name="ZColumn" label="Z Column" command="SetZColumn"
                            number_of_elements="1" default_values="">
        <Hints>
          <PlaceholderText>automatic</PlaceholderText>
        </Hints>
        <Documentation>The column of z: its name, its number from 1, or none.</Documentation>
      </StringVectorProperty>

      <StringVectorProperty name="FrameColumn" label="Frame Column" command="SetFrameColumn"
                            number_of_elements="1" default_values="">
        <Hints>
          <PlaceholderText>automatic</PlaceholderText>
        </Hints>
        <Documentation>The column of frame numbers: its name, its number from 1, or none.</Documentation>
      </StringVectorProperty>

      <StringVectorProperty name="TimeColumn" label="Time Column" command="SetTimeColumn"
                            number_of_elements="1" default_values="">
        <Hints>
          <PlaceholderText>automatic</PlaceholderText>
        </Hints>
        <Documentation>The column of times: its name, its number from 1, or none.</Documentation>
      </StringVectorProperty>

      <IntVectorProperty name="DecimalMark" label="Decimal Mark" command="SetDecimalMark"
                         number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="Point"/>
          <Entry value="2" text="Comma"/>
        </EnumerationDomain>
        <Documentation>
          Whether 1,234 has a fraction (Comma) or 1.234 has (Point). Auto goes by the other numbers, and gives an error
          if they leave it open.
        </Documentation>
      </IntVectorProperty>

      <StringVectorProperty name="Status" command="GetStatus" information_only="1" number_of_elements="1"
                            default_values="" panel_visibility="default">
        <SimpleStringInformationHelper/>
        <Hints>
          <Widget type="one_liner_wrapped"/>
        </Hints>
        <Documentation>How many rows were read and which columns were taken, or why the read failed.</Documentation>
      </StringVectorProperty>

      <PropertyGroup label="Columns">
        <Property name="XColumn"/>
        <Property name="YColumn"/>
        <Property name="ZColumn"/>
        <Property name="FrameColumn"/>
        <Property name="TimeColumn"/>
        <Property name="DecimalMark"/>
      </PropertyGroup>

      <Hints>
        <ReaderFactory extensions="csv tsv txt dat xls CSV TSV TXT DAT XLS"
                       filename_patterns="rt_is.* ptv_is.* particles*" file_description="Particle Tables"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
