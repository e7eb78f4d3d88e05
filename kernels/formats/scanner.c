#include "formats/scanner.h"

#include "core/integers.h"
#include "formats/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sbl_scanner_message(const sbl_scanner *scanner, uint64_t line, const char *format, ...) {
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (strstr(cause, "\\xC2\\xA0"))
    snprintf(cause + strlen(cause), sizeof cause - strlen(cause),
             "; \\xC2\\xA0 is a non-breaking space");
  if (line)
    sbl_set_message("%s:%lu: %s", scanner->stream.path, line, cause);
  else
    sbl_set_message("%s: %s", scanner->stream.path, cause);
}

// Moves the unread text to the front of `to`, and fills the rest from the stream.
static sbl_status fill(sbl_scanner *scanner, char *to, sbl_text *text) {
  size_t kept = sbl_text_length(scanner->unread);
  size_t added = 0;
  memmove(to, scanner->unread.begin, kept);
  SBL_TRY(sbl_stream_read(&scanner->stream, to + kept, scanner->capacity - kept, &added));
  *text = (sbl_text){to, to + kept + added};
  return SBL_OK;
}

sbl_status sbl_scanner_refill(sbl_scanner *scanner) {
  return fill(scanner, scanner->buffer, &scanner->unread);
}

static bool has_magic(sbl_text text, const char *magic) {
  return sbl_text_length(text) >= strlen(magic) && memcmp(text.begin, magic, strlen(magic)) == 0;
}

#define CONVERT(format, reader)                                                                    \
  "this is " format ", which sbl does not read; convert it with: python3 -c \"import networkx as " \
  "nx, sys; nx.write_edgelist(nx.convert_node_labels_to_integers(nx." reader "), "                 \
  "sys.argv[2])\" FILE graph.edgelist (and load an undirected one with undirected = true)"

static const char *graph_markup(sbl_text start) {
  size_t length = sbl_min(sbl_text_length(start), 2048);
  const char *bracket = memchr(start.begin, '[', length);
  bool is_xml = sbl_text_starts(start, "<");
  if (is_xml && memmem(start.begin, length, "<graphml", 8))
    return CONVERT("GraphML", "read_graphml(sys.argv[1])");
  if (is_xml && memmem(start.begin, length, "<gexf", 5))
    return CONVERT("GEXF", "read_gexf(sys.argv[1])");
  if (!bracket || !(sbl_text_starts(start, "graph") || sbl_text_starts(start, "creator")))
    return NULL;
  while (bracket > start.begin && (sbl_is_blank(bracket[-1]) || sbl_is_line_end(bracket[-1])))
    bracket--;
  return bracket - start.begin >= 5 && !memcmp(bracket - 5, "graph", 5)
             ? CONVERT("GML", "read_gml(sys.argv[1], 'id')")
             : NULL;
}

const char *sbl_not_plain_text(sbl_text start) {
  static const char *const packed[] = {"7z\xbc\xaf", "Rar!\x1a", "\x04\x22\x4d\x18", "\x1f\x9d"};
  size_t length = sbl_text_length(start);
  if (length == 0) return "the file is empty";
  for (size_t i = 0; i < SBL_COUNT(packed); i++)
    if (has_magic(start, packed[i]))
      return "sbl reads gzip, bzip2, xz, zstd, tar and zip, but not this compression; unpack it";
  if (has_magic(start, "\x93NUMPY")) return "this is a .npy file, which sbl.load reads";
  if (has_magic(start, "\xff\xfe") || has_magic(start, "\xfe\xff") ||
      (length > 3 && !start.begin[0] != !start.begin[1] && !start.begin[2] != !start.begin[3]))
    return "the file is UTF-16; save it as UTF-8";
  if (memchr(start.begin, 0, sbl_min(length, 1024))) return "the file is binary, not text";
  if (has_magic(start, "version https://git-lfs"))
    return "this is a Git LFS pointer, not the data; run `git lfs pull`";
  while (start.begin < start.end && (sbl_is_blank(*start.begin) || sbl_is_line_end(*start.begin)))
    start.begin++;
  if (graph_markup(start)) return graph_markup(start);
  if (sbl_text_starts(start, "<!") || sbl_text_starts(start, "<html") ||
      sbl_text_starts(start, "<head") || sbl_text_starts(start, "<?xml"))
    return "this is a web page (HTML or XML), not the data; download the raw file";
  return NULL;
}

sbl_status sbl_scanner_open(sbl_scanner *scanner, const char *path) {
  if (!scanner->stream.top) SBL_TRY(sbl_stream_open(&scanner->stream, path));
  uint64_t size = scanner->stream.size;
  scanner->capacity = (size && size < SBL_MAX_LINE ? size : SBL_MAX_LINE) + 2; // with a CRLF
  scanner->line = 1;
  SBL_TRY(SBL_NEW(&scanner->pool, scanner->buffer, scanner->capacity));
  scanner->unread = (sbl_text){scanner->buffer, scanner->buffer};
  SBL_TRY(sbl_scanner_refill(scanner));
  if (has_magic(scanner->unread, "\xef\xbb\xbf")) scanner->unread.begin += 3;
  scanner->shows_decimal_points =
      memchr(scanner->unread.begin, ';', sbl_text_length(scanner->unread)) &&
      sbl_shows_decimal_points(scanner->unread);
  const char *refusal = sbl_not_plain_text(scanner->unread);
  return refusal ? sbl_bad_input(scanner, 0, "%s", refusal) : SBL_OK;
}

void sbl_scanner_close(sbl_scanner *scanner) {
  sbl_stream_close(&scanner->stream);
  sbl_pool_free(&scanner->pool);
}

bool sbl_scanner_finished(const sbl_scanner *scanner) {
  return scanner->stream.ended && scanner->unread.begin == scanner->unread.end;
}

// A CR at the very end may be half of a CRLF, so it ends no line until more has been read.
static const char *settled_end(sbl_text text) {
  return text.end > text.begin && text.end[-1] == '\r' ? text.end - 1 : text.end;
}

sbl_status sbl_scanner_peek_any(sbl_scanner *scanner, sbl_text *line) {
  for (;;) {
    *line = (sbl_text){scanner->unread.begin, scanner->unread.begin};
    while (line->end < scanner->unread.end && !sbl_is_line_end(*line->end))
      line->end++;
    if (line->end < settled_end(scanner->unread) || scanner->stream.ended) return SBL_OK;
    if (sbl_text_length(scanner->unread) == scanner->capacity)
      return sbl_bad_input(scanner, scanner->line, SBL_LINE_TOO_LONG);
    SBL_TRY(sbl_scanner_refill(scanner));
  }
}

void sbl_scanner_skip(sbl_scanner *scanner, sbl_text line) {
  const char *at = line.end;
  if (at < scanner->unread.end && *at == '\r') at++;
  if (at < scanner->unread.end && *at == '\n') at++;
  scanner->unread.begin = at;
  scanner->line++;
}

static sbl_status peek_at_least(sbl_scanner *scanner, sbl_line_kind kind, sbl_text *line) {
  while (!sbl_scanner_finished(scanner)) {
    SBL_TRY(sbl_scanner_peek_any(scanner, line));
    if (sbl_classify_line(*line) >= kind) return SBL_OK;
    sbl_scanner_skip(scanner, *line);
  }
  *line = (sbl_text){0};
  return SBL_OK;
}

sbl_status sbl_scanner_peek(sbl_scanner *scanner, sbl_text *line) {
  return peek_at_least(scanner, SBL_LINE_COMMENT, line);
}

sbl_status sbl_scanner_peek_content(sbl_scanner *scanner, sbl_text *line) {
  return peek_at_least(scanner, SBL_LINE_CONTENT, line);
}

sbl_status sbl_scanner_take_chunk(sbl_scanner *scanner, char *chunk, size_t *length,
                                  bool *too_long) {
  sbl_text text;
  SBL_TRY(fill(scanner, chunk, &text));
  const char *cut = scanner->stream.ended ? text.end : settled_end(text);
  while (!scanner->stream.ended && cut > chunk && !sbl_is_line_end(cut[-1]))
    cut--;
  size_t rest = (size_t)(text.end - cut);
  memcpy(scanner->buffer, cut, rest);
  scanner->unread = (sbl_text){scanner->buffer, scanner->buffer + rest};

  *length = (size_t)(cut - chunk);
  *too_long = *length == 0 && rest > 0;
  if (*length && !sbl_is_line_end(cut[-1])) chunk[(*length)++] = '\n';
  chunk[*length] = '\0'; // so that a last CR is not paired with a stale LF
  return SBL_OK;
}
