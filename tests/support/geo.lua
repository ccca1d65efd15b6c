-- Small invented files in GEO's layouts.

local function tabbed(text)
  return (text:gsub("|", "\t"))
end

return {
  -- The second sample lacks its stage, so its later characteristics stand a line too high.
  SERIES = tabbed [[
!Series_title|"An "invented" series"

!Sample_title|"first"|"the "second" one"|"third"
!Sample_geo_accession|"GSM1"|"GSM2"|"GSM3"
!Sample_characteristics_ch1|"stage: III"|"os months: 12.5"|"stage: II"
!Sample_characteristics_ch1|"os months: 30"|"status: dead"|"os months: NA"
!Sample_characteristics_ch1|"status: alive"|""|"status: dead; seen: 2020-03-04"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"
"1007_s_at"|1.5|2.5|3.5
"1053_at"|null|-2|
!series_matrix_table_end
]],
  DATASET = tabbed [[
^DATABASE = Geo
^DATASET = GDS0
^SUBSET = GDS0_1
!subset_description = relapse
!subset_sample_id = GSM2,GSM3
!subset_type = disease state
^SUBSET = GDS0_2
!subset_description = 54
!subset_sample_id = GSM1
!subset_type = age
!dataset_table_begin
ID_REF|IDENTIFIER|GSM1|GSM2|GSM3|Gene title|Gene ID
201_at|A|1.5|null|3|"open 5" end|780
!dataset_table_end
]],
  PLATFORM = tabbed [[
^Annotation
!Annotation_platform = GPL0
#ID = ID from Platform data table
!platform_table_begin
ID|Gene title|Gene symbol|Gene ID
7892501|"open 5" end|DDR1///MIR4640|780
7892502|||
!platform_table_end
]],
}
