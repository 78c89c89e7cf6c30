/* Compressing arrays with JData's codecs. The bytes do not depend on the thread count. */
#ifndef FORMATS_ZIP_WRITE_H
#define FORMATS_ZIP_WRITE_H

#include "formats/base64_write.h"
#include "formats/job.h"

/* As `_ArrayZipType_` spells it. */
const char *zip_type_name(job_zip zip);

lf_status zip_write(base64_writer *writer, const array_view *array, job_zip zip, lf_error *err);

#endif
