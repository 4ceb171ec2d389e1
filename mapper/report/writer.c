#include "report/writer.h"

#include "base/number.h"
#include "base/random.h"

enum {
    DRAIN_BYTES = 64 * 1024
};

om_writer *om_writer_new(FILE *stream)
{
    om_writer *writer = g_new0(om_writer, 1);
    writer->stream = stream;
    return writer;
}

static void flush(om_writer *writer)
{
    if (writer->bytes.count > 0)
        fwrite(writer->bytes.at, 1, writer->bytes.count, writer->stream);
    writer->bytes.count = 0;
}

void om_writer_free(om_writer *writer)
{
    flush(writer);
    g_free(writer->bytes.at);
    g_free(writer);
}

bool om_writer_drain(om_writer *writer)
{
    if (writer->bytes.count < DRAIN_BYTES)
        return true;
    flush(writer);
    return !ferror(writer->stream);
}

void om_write_number(om_writer *writer, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (number >= 0 && number < 1e12 && number == (double)(int64_t)number) {
        om_write(writer, digits, om_number_write_whole(digits, (int64_t)number, 1));
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    size_t place = om_scramble(bits) % OM_REMEMBERED_NUMBERS;
    char *text = writer->remembered[place].text;
    if (writer->remembered[place].number != number) {
        g_ascii_formatd(text, sizeof writer->remembered->text, "%.12g", number);
        writer->remembered[place].number = number;
        writer->remembered[place].length = (int)strlen(text);
    }
    om_write(writer, text, writer->remembered[place].length);
}
