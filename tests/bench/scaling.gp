# Draws the scaling table that speed.lua prints: gnuplot -c scaling.gp TABLES.md PICTURE.png
set terminal pngcairo noenhanced size 800,360 font "DejaVu Sans,10"
set output ARG2
set datafile separator "|"
rows(job) = sprintf("< grep '^| %s | [0-9]* x ' '%s'", job, ARG1)
patients(size) = word(size, 1) + 0
values(size) = patients(size) * word(size, 3) / 1e6

set multiplot layout 1,2
set logscale xy
set border 3
set tics nomirror
set key left top Left reverse
set xlabel "Patients x genes, millions"
set xrange [7:120]
set xtics (10, 20, 50, 100)
do for [panel = 1:2] {
    field = panel == 1 ? 4 : 6
    set ylabel (panel == 1 ? "CPU seconds" : "Peak MB")
    set yrange [(panel == 1 ? 1 : 150):(panel == 1 ? 200 : 15000)]
    set ytics (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
    wide(size, value) = patients(size) == 452 ? value : NaN
    tall(size, value) = patients(size) == 452 ? NaN : value
    plot rows("gmifs") using (values(strcol(3))):(wide(strcol(3), column(field))) \
            with linespoints lc "#0072B2" pt 7 title "GMIFS, 452 patients", \
        "" using (values(strcol(3))):(tall(strcol(3), column(field))) lc "#0072B2" pt 6 title "GMIFS, 4,520 patients", \
        rows("default") using (values(strcol(3))):(wide(strcol(3), column(field))) \
            with linespoints lc "#D55E00" dt 2 pt 5 title "Default, 452 patients", \
        "" using (values(strcol(3))):(tall(strcol(3), column(field))) lc "#D55E00" pt 4 title "Default, 4,520 patients"
}
