/* What the window's models have in common: each is a GObject with the signal "changed". */
#pragma once

#include <glib-object.h>

static inline void nadir_model_class_init(gpointer class, void (*finalize)(GObject *object))
{
    if (finalize != NULL)
        G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static inline void nadir_model_changed(gpointer model)
{
    g_signal_emit_by_name(model, "changed");
}

/* Calls `function` on the GObject `owner` at each signal of `source`, for as long as both live. */
#define nadir_connect(source, signal, function, owner)                                             \
    g_signal_connect_object(source, signal, G_CALLBACK(function), owner, G_CONNECT_SWAPPED)
