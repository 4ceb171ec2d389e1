/* Buffered output for CSV and JSON, which can run to millions of rows. */
#ifndef OM_REPORT_WRITER_H
#define OM_REPORT_WRITER_H

#include "base/vector.h"
#include "report/sheet.h"

enum {
    OM_REMEMBERED_NUMBERS = 4096
};

typedef struct {
    FILE *stream;
    OM_VECTOR(char) bytes;
    /* A plan has few distinct speeds, and formatting them again and again would be most of a
     * run. */
    struct {
        double number;
        int length;
        char text[20];
    } remembered[OM_REMEMBERED_NUMBERS];
} om_writer;

om_writer *om_writer_new(FILE *stream);

/* Writes out what is left. */
void om_writer_free(om_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_writer, om_writer_free)

/* Call it between rows. False once the stream has failed. */
bool om_writer_drain(om_writer *writer);

/* With 12 significant digits. It must be finite. */
void om_write_number(om_writer *writer, double number);

static inline void om_write(om_writer *writer, const char *text, size_t length)
{
    memcpy(om_vector_extend(writer->bytes, (int)length), text, length);
}

static inline void om_write_text(om_writer *writer, const char *text)
{
    om_write(writer, text, strlen(text));
}

#endif
