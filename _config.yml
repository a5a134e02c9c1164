title: Linear Regression in Python
author: the hatmatrix authors
copyright: "2027"
exclude_patterns: [".*", "_build", "**/.*", "book/_static"]

# hatmatrix's extension runs the pages itself, so that it can keep their outputs between builds.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # The whole list, so as to leave out Thebe, whose script fails in the browser.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx.ext.autodoc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_togglebutton
      - hatmatrix.site.extension
    include_patterns: ["book/**"]
    language: en
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    toc_object_entries: false
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    togglebutton_hint: Show
    togglebutton_hint_hide: Hide
    math_eqref_format: "({number})"
    numfig_format: { figure: "Figure %s", table: "Table %s", section: "Section %s" }
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_scaled_image_link: false
    html_favicon: book/_static/icon.svg
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [css/theme.css, css/content.css, css/study.css, css/movable.css, css/print.css]
    html_js_files: [access.js, zoom.js]
    html_context: { default_mode: auto }
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      footer_content_items: [extra-footer.html]
      search_bar_text: Search the book
      toc_title: On this page
      use_download_button: false
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: github-dark-high-contrast
      back_to_top_button: false
      extra_footer: >-
        <p>Text by the hatmatrix authors, under
        <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>; code under the MIT licence.
        The topics follow lectures by Lucy D'Agostino McGowan and Emil Hvitfeldt.</p>
