/* Balsa loads this in WebKit's place. It would wait for WebKit's processes as it starts, and use them for HTML alone.
   The build adds a function that returns 0 for each other one of WebKit's that Balsa names. */

typedef unsigned long GType;
GType g_object_get_type(void), gtk_entry_get_type(void), gtk_text_view_get_type(void);
void *g_object_new(GType type, const char *property, ...), *gtk_label_new(const char *text);
void *gtk_widget_get_toplevel(void *widget), *gtk_window_get_focus(void *window);
int gtk_widget_is_ancestor(void *widget, void *ancestor), g_type_check_instance_is_a(void *instance, GType type);
int *gtk_tree_path_get_indices(void *path);
void gtk_tree_view_set_cursor(void *view, void *path, void *column, int edit);

void *webkit_web_context_new_with_website_data_manager() { return g_object_new(g_object_get_type(), 0); }
void *webkit_web_view_new_with_context() { return gtk_label_new("HTML is not shown here. Save this part to read it."); }

/* Balsa calls this for gtk_tree_view_set_cursor. After each address it opens a row for another, which would take the
   keyboard back from the subject or the text that was just clicked. */
void spd_tree_view_set_cursor(void *view, void *path, void *column, int edit) {
    int later_row = edit && gtk_tree_path_get_indices(path)[0] > 0;
    void *focus = later_row ? gtk_window_get_focus(gtk_widget_get_toplevel(view)) : 0;
    int in_a_field = focus && (g_type_check_instance_is_a(focus, gtk_entry_get_type()) ||
                               g_type_check_instance_is_a(focus, gtk_text_view_get_type()));
    if (!in_a_field || gtk_widget_is_ancestor(focus, view))
        gtk_tree_view_set_cursor(view, path, column, edit);
}
