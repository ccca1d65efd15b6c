/* Streams one XML part of a zip archive through expat. */
#ifndef PLATEAU_XML_PART_H
#define PLATEAU_XML_PART_H

#include "plateau/source.h"

/* Element names have lost their prefixes. Any handler may be NULL; one that fails stops the parse. */
typedef struct {
    pl_status (*start)(void *user, const char *name, const char **attributes);
    pl_status (*end)(void *user, const char *name);
    pl_status (*text)(void *user, const char *text, size_t length);
    void *user;
} pl_xml_handlers;

enum { PL_XML_DEEPEST = 64 };

pl_status pl_xml_part_read(pl_context *context, const pl_source *source, const char *part,
                           const pl_xml_handlers *handlers);

const char *pl_xml_local_name(const char *name);

#endif
