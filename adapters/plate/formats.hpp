#pragma once
#include "adapters/tables/format.hpp"

namespace kinetrace {

extern const Format gen5_format;
extern const Format icontrol_format;
extern const Format spark_format;
extern const Format magellan_format;
extern const Format mars_format;
extern const Format softmax_format;
extern const Format bare_softmax_format;
extern const Format victor_format;
extern const Format nivo_format;
extern const Format envision_format;
extern const Format kaleido_format;
extern const Format flipr_format;
extern const Format bmg_text_format;
extern const Format skanit_format;
extern const Format skanit_grids_format;
extern const Format skanit_list_format;
extern const Format incucyte_format;
extern const Format bioscreen_format;
extern const Format biolector_format;
extern const Format biolector_pro_format;
extern const Format biolection_format;
extern const Format seahorse_format;
extern const Format lumicycle_format;
/// Wells against time, with the vendor's header cut off.
extern const Format well_table_format;

}  // namespace kinetrace
