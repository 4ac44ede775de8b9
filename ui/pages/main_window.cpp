#include "ui/pages/main_window.hpp"

#include "core/experiments/catalogue.hpp"
#include "ui/pages/banner.hpp"
#include "ui/pages/findings_panel.hpp"
#include "ui/pages/overview_page.hpp"
#include "ui/pages/run_bar.hpp"
#include "ui/pages/sensors_page.hpp"
#include "ui/pages/test_page.hpp"
#include "ui/plots/telemetry_strip.hpp"

#include <QDropEvent>
#include <QFileDialog>
#include <QListWidget>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QVBoxLayout>

namespace gpuwb::ui {
namespace {

constexpr int overview_page = 0;
constexpr int sensors_page = 1;
constexpr int first_test_page = 2;

int page_of(const std::string& test) {
    const Experiment* experiment = find_experiment(test);
    return experiment != nullptr ? first_test_page + static_cast<int>(experiment - catalogue().data())
                                 : overview_page;
}

QString dropped_file(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.front().toLocalFile() : "";
}

QSplitter* make_splitter(Qt::Orientation orientation, QWidget* growing, QWidget* other, int other_size) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(spacing);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(growing);
    splitter->addWidget(other);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({other_size, other_size});
    return splitter;
}

} // namespace

MainWindow::MainWindow(Workbench& workbench)
    : workbench_(&workbench), banner_(new Banner), navigation_(new QListWidget), pages_(new QStackedWidget) {
    setStyleSheet(Theme::current().style_sheet());
    setAcceptDrops(true);
    auto* bar = new RunBar(workbench);
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(spacing, spacing, spacing, 0);
    column->setSpacing(spacing);
    column->addWidget(bar);
    column->addWidget(banner_);
    column->addWidget(make_body(), 1);
    make_menus(*bar);
    statusBar()->setSizeGripEnabled(false);

    connect(workbench_, &Workbench::failed, banner_, &Banner::show_error);
    connect(&workbench_->loads(), &OwnLoads::ended, banner_,
            [this](const QString& reason) { banner_->show_error(capitalised(reason) + "."); });
    connect(workbench_, &Workbench::informed, this, [this](const QString& message) {
        banner_->hide();
        statusBar()->showMessage(message);
    });
    connect(workbench_, &Workbench::session_replaced, this, [this] {
        banner_->hide();
        statusBar()->clearMessage();
        // A run of one test, or a rerun, was started from a page that stays.
        following_ = workbench_->running() && workbench_->session().request.tests.empty() &&
                     workbench_->session().reruns.empty();
        if (!workbench_->running()) {
            navigation_->setCurrentRow(overview_page);
        }
        show_state();
    });
    connect(workbench_, &Workbench::results_changed, this, &MainWindow::follow_run);
    connect(workbench_, &Workbench::state_changed, this, &MainWindow::show_state);
    show_state();

    if (!restoreGeometry(QSettings().value("geometry").toByteArray())) {
        resize(1280, 720);
    }
}

QWidget* MainWindow::make_body() {
    navigation_->setObjectName("navigation");
    navigation_->setAccessibleName("Pages");
    navigation_->setProperty("role", "navigation");
    navigation_->setFixedWidth(fontMetrics().averageCharWidth() * 18);
    navigation_->addItem("Overview");
    pages_->addWidget(new OverviewPage(*workbench_));
    navigation_->addItem("Sensors");
    pages_->addWidget(new SensorsPage(*workbench_));
    for (const Experiment& experiment : catalogue()) {
        navigation_->addItem(qt(experiment.title));
        pages_->addWidget(new TestPage(*workbench_, experiment));
    }
    navigation_->setCurrentRow(overview_page);
    connect(navigation_, &QListWidget::currentRowChanged, this, [this](int row) {
        following_ = false;
        pages_->setCurrentIndex(row);
        workbench_->want_sensors(row == sensors_page);
    });

    auto* strip = new TelemetryStrip;
    strip->setObjectName("telemetry");
    strip->setAccessibleName("Telemetry");
    strip->setMinimumHeight(8 * fontMetrics().height());
    const auto fill_strip = [this, strip] {
        strip->set_timeline(workbench_->shows_sensors()
                                ? workbench_->sensors().timeline()
                                : make_timeline(workbench_->session(), workbench_->diagnosis()));
    };
    connect(workbench_, &Workbench::telemetry_changed, strip, fill_strip);
    connect(&workbench_->sensors(), &LiveSensors::changed, strip, fill_strip);
    QFrame* strip_card = make_card();
    auto* strip_layout = new QVBoxLayout(strip_card);
    strip_layout->setContentsMargins(4, 4, 4, 4);
    strip_layout->addWidget(strip);

    auto* findings = new FindingsPanel(*workbench_, [this](std::size_t result) { show_result(result); });
    auto* body = new QWidget;
    auto* row = new QHBoxLayout(body);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(spacing);
    row->addWidget(navigation_);
    row->addWidget(
        make_splitter(Qt::Horizontal, make_splitter(Qt::Vertical, pages_, strip_card, 180), findings, 270),
        1);
    return body;
}

void MainWindow::make_menus(RunBar& bar) {
    const auto add = [this](QMenu* menu, const QString& text, const QKeySequence& keys, auto act) {
        QAction* action = menu->addAction(text);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, act);
        return action;
    };
    QMenu* file = menuBar()->addMenu("&File");
    QAction* open = add(file, "&Open…", QKeySequence::Open, [this] { choose_file(false); });
    QAction* save = add(file, "&Save…", QKeySequence::Save, [this] { choose_file(true); });
    QAction* back = add(file, "&Back to the previous session", QKeySequence::Back,
                        [this] { workbench_->open(workbench_->previous_file()); });
    back->setIconText("Previous session");
    file->addSeparator();
    add(file, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

    QMenu* measure = menuBar()->addMenu("&Measure");
    QAction* run = add(measure, "&Run the main tests", Qt::CTRL | Qt::Key_R, [this] { workbench_->run(); });
    QAction* stop = add(measure, "&Stop", Qt::Key_Escape, [this] { workbench_->stop(); });

    QAction* rerun = add(measure, "Rerun the &disturbed points", Qt::CTRL | Qt::SHIFT | Qt::Key_R,
                         [this] { workbench_->rerun(); });
    measure->addMenu(bar.loads_menu())->setText("Our &loads");

    QMenu* view = menuBar()->addMenu("&View");
    for (int page = 0; page < navigation_->count(); ++page) {
        add(view, navigation_->item(page)->text(), QString("Ctrl+%1").arg(page + 1),
            [this, page] { navigation_->setCurrentRow(page); });
    }

    const auto enable = [=, this] {
        open->setEnabled(workbench_->idle());
        save->setEnabled(workbench_->idle() && workbench_->has_session());
        back->setEnabled(workbench_->idle() && !workbench_->previous_file().isEmpty());
        run->setEnabled(workbench_->readiness().can_start);
        rerun->setEnabled(workbench_->idle() && !workbench_->rerun_obstacle());
        stop->setEnabled(workbench_->running());
    };
    connect(workbench_, &Workbench::state_changed, this, enable);
    enable();
    bar.add_action(back, "back");
    bar.add_action(open, "open");
    bar.add_action(save, "save");
}

void MainWindow::follow_run() {
    if (!following_) {
        return;
    }
    const Session& session = workbench_->session();
    const bool ended = session.pending.empty();
    navigation_->setCurrentRow(ended ? overview_page
                                     : page_of(session.results.empty() ? session.pending.front().test
                                                                       : session.results.back().point.test));
    following_ = !ended;
}

void MainWindow::show_result(std::size_t result) {
    navigation_->setCurrentRow(page_of(workbench_->session().results.at(result).point.test));
    following_ = false;
    if (auto* page = dynamic_cast<TestPage*>(pages_->currentWidget())) {
        page->show_result(result);
    }
}

void MainWindow::show_state() {
    const QString name = QFileInfo(workbench_->file()).fileName();
    setWindowTitle(name.isEmpty() ? "GPU Workbench" : name + " – GPU Workbench");
}

void MainWindow::choose_file(bool to_save) {
    auto* dialog = new QFileDialog(this, to_save ? "Save the session" : "Open a session",
                                   QSettings().value("folder").toString(),
                                   "GPU Workbench sessions (*.gpuwb);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    if (to_save) {

        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix("gpuwb");
        dialog->selectFile(QFileInfo(workbench_->file()).fileName());
    } else {
        dialog->setFileMode(QFileDialog::ExistingFile);
    }
    connect(dialog, &QFileDialog::fileSelected, this, [this, to_save](const QString& path) {
        QSettings().setValue("folder", QFileInfo(path).absolutePath());
        to_save ? workbench_->save(path) : workbench_->open(path);
    });
    dialog->open();
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::ApplicationPaletteChange) {
        setStyleSheet(Theme::current().style_sheet());
        // Plots and cards take their colours when they are drawn.
        Q_EMIT workbench_->results_changed();
        Q_EMIT workbench_->telemetry_changed();
    }
    return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings().setValue("geometry", saveGeometry());
    workbench_->stop();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!dropped_file(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    workbench_->open(dropped_file(*event));
}

} // namespace gpuwb::ui
