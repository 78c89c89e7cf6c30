/* Compressing arrays with JData's codecs. The bytes do not depend on the thread count. */
#ifndef FORMATS_ZIP_WRITE_H
#define FORMATS_ZIP_WRITE_H

#include "formats/deflate_write.h"
#include "formats/job.h"

/* As `_ArrayZipType_` spells it. */
const char *zip_type_name(job_zip zip);

/* ZIP_BASE64 passes the bytes on as they are. */
lf_status zip_write(const byte_sink *sink, const array_view *array, job_zip zip, unsigned threads,
                    lf_error *err);

#endif
