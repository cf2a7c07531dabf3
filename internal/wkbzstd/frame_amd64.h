// The offsets of fields within a frameWriter.
#define frame_literalBytes (frameWriter_literals+literals_bytes)
#define frame_literalCount (frameWriter_literals+literals_count)
#define frame_list (frameWriter_sequences+sequences_list)
#define frame_extras (frameWriter_sequences+sequences_extras)
#define frame_count (frameWriter_sequences+sequences_count)
#define frame_runCounts (frameWriter_sequences+sequences_runs+fseTable_counts)
#define frame_offsetCounts (frameWriter_sequences+sequences_offsets+fseTable_counts)
#define frame_lengthCounts (frameWriter_sequences+sequences_lengths+fseTable_counts)
