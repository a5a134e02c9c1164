from hatmatrix.course import install
c = get_config()
install(c)
c.Lateness.percent_per_day = 10
