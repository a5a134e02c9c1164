"""Markup that a student might hand in. Its scripts only set a variable."""

RUN = "window.top.ran=1"
GIF = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><script>{RUN}</script></svg>'


def build_active_markup(elsewhere):
    return [
        f"<script>{RUN}</script>",
        f'<img src=x onerror="{RUN}">',
        SVG,
        f'<iframe srcdoc="<script>{RUN}</script>"></iframe>',
        f'<details open ontoggle="{RUN}">more</details>',
        f"[link](javascript:{RUN})",
        f'<a href="data:text/html,<script>{RUN}</script>">link</a>',
        f"$\\href{{javascript:{RUN}}}{{x}}$",
        f"$\\text{{<script>{RUN}</script>}}$",
        f"![]({elsewhere}/pixel.png)",
        f'<link rel="stylesheet" href="{elsewhere}/style.css">',
        f'<meta http-equiv="refresh" content="0;url={elsewhere}">',
        f'<table><tr><td style="position:fixed;background:url({elsewhere})">cell</td></tr></table>',
        "<style>.score { display: none }</style>",
        '</div></div></div><input class="score" id="why"><div class="modal-backdrop">',
    ]
