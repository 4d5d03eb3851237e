// Package say holds the chat bridge's own sentences, in English and Chinese.
package say

import "fmt"

// Language is one that the bridge speaks.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Phrase is one sentence in each language, with a %s for each blank.
type Phrase struct{ en, zh string }

// In fills in the blanks.
func (p Phrase) In(language Language, blanks ...string) string {
	format := p.en
	if language == Chinese {
		format = p.zh
	}
	values := make([]any, len(blanks))
	for i, blank := range blanks {
		values[i] = blank
	}
	return fmt.Sprintf(format, values...)
}

// Of access, projects and commands.
var (
	Stranger       = Phrase{"You may not use this bot. To be added, give its owner your ID: %s", "你无权使用此机器人。如需开通，请把你的 ID 交给管理员：%s"}
	Unknown        = Phrase{"There is no command /%s. See /help.", "没有 /%s 这个命令，请查看 /help。"}
	Nearest        = Phrase{"There is no command /%s. Did you mean /%s?", "没有 /%s 这个命令。你是想用 /%s 吗？"}
	NoCommand      = Phrase{"Commands start with a slash. See /help.", "命令以斜杠开头，请查看 /help。"}
	Usage          = Phrase{"Write it as: /%s %s", "请这样写：/%s %s"}
	NoProject      = Phrase{"You have no current project. Choose one with /use, or make one with /new-project NAME.", "你还没有当前项目。请用 /use 选择，或用 /new-project NAME 创建。"}
	UnknownProject = Phrase{"You have no project %s.", "你没有名为 %s 的项目。"}
	BadName        = Phrase{"A project's name has up to 64 letters, digits, dots, - and _, and starts with a letter or a digit.", "项目名只能包含字母、数字、点、- 和 _，须以字母或数字开头，最长 64 字节。"}
	NameTaken      = Phrase{"The name %s is taken. Choose another, or switch with /use.", "名称 %s 已被占用。请换一个，或用 /use 切换。"}
	NoTemplate     = Phrase{"New projects need a template, which the bridge's owner has not set.", "新建项目需要模板，但管理员尚未配置 template。"}
	BadTemplate    = Phrase{"Nothing was created. The bridge's owner must first give its template an agent and a check.", "未创建项目。管理员须先在模板中配置智能体和检查命令。"}
	Created        = Phrase{"Created %s. It is your current project.", "已创建 %s，并设为当前项目。"}
	AskGoal        = Phrase{"What do you want to build? Send it as your next message.", "你想做什么？请在下一条消息中说明。"}
	Using          = Phrase{"Your current project is %s.", "当前项目是 %s。"}
	ChooseProject  = Phrase{"Choose a project.", "请选择项目。"}
	NoPhase        = Phrase{"There is no phase %s. The phases are: %s", "没有阶段 %s。现有阶段：%s"}
	NoActivePhase  = Phrase{"No phase is active. Name one, add one with /add-phase, or run other tasks with /resume-work.", "当前没有进行中的阶段。请指定阶段、用 /add-phase 添加，或用 /resume-work 运行其他任务。"}
	NoTask         = Phrase{"There is no task or phase %s. See /progress.", "没有任务或阶段 %s，请查看 /progress。"}
	Trouble        = Phrase{"The bridge could not do that. Its log has the reason.", "桥接服务未能完成此操作，原因见其日志。"}
	TooLong        = Phrase{"That message has over 32 KB, and nothing was done. Send a shorter one.", "消息超过 32 KB，未执行任何操作。请缩短后重发。"}
	InTerminal     = Phrase{" (this needs a terminal)", "（需要在终端中运行）"}
	SomeInTerminal = Phrase{" (%s needs a terminal)", "（%s 需要在终端中运行）"}
	StillWaiting   = Phrase{"I am still waiting for your text. /cancel ends the wait.", "仍在等待你的回复，可用 /cancel 取消。"}
	Cancelled      = Phrase{"I no longer wait for your text. Its button still works.", "已不再等待你的回复，原按钮仍然有效。"}
	NothingAwaited = Phrase{"I am not waiting for a text. To stop a run, use /pause-work.", "当前没有等待中的回复。如需停止运行，请用 /pause-work。"}
	Cut            = Phrase{"%s more lines are not shown here.", "还有 %s 行未显示。"}
)

// Of runs.
var (
	Working      = Phrase{"At work. This card follows it.", "正在运行，此卡片会持续更新。"}
	Minutes      = Phrase{"%s min so far.", "已用时 %s 分钟。"}
	Ended        = Phrase{"Ended. The result follows.", "已结束，结果见下。"}
	Busy         = Phrase{"A run is at work in this project, and it takes one at a time. See /progress, or end it with /pause-work.", "此项目已有运行中的命令，同一时间只能运行一个。可用 /progress 查看，或用 /pause-work 暂停。"}
	Done         = Phrase{"Done.", "已完成。"}
	Paused       = Phrase{"Work is paused. /resume-work goes on with it.", "工作已暂停，可用 /resume-work 继续。"}
	NeedsYou     = Phrase{"This needs you.", "需要你处理。"}
	Later        = Phrase{"Try again later.", "请稍后再试。"}
	Failed       = Phrase{"That did not work.", "操作未成功。"}
	Killed       = Phrase{"It was ended before it had finished. No verified work is lost.", "命令未完成即被终止，已验证的工作不会丢失。"}
	Attempt      = Phrase{"%s: attempt %s: %s", "%s：第 %s 次尝试：%s"}
	Landed       = Phrase{"%s has landed", "%s 已合入"}
	AttemptLost  = Phrase{"%s failed: %s", "%s 失败：%s"}
	Gate         = Phrase{"Checking phase %s", "正在检查阶段 %s"}
	PhaseClosed  = Phrase{"Phase %s is closed", "阶段 %s 已关闭"}
	Checking     = Phrase{"Running %s", "正在运行 %s"}
	Proving      = Phrase{"Finding out what the tests prove", "正在确认测试能证明什么"}
	WaitsForYou  = Phrase{"%s waits for you", "%s 等待你处理"}
	NothingOpen  = Phrase{"The agent finds nothing open in phase %s.", "智能体认为阶段 %s 没有待定事项。"}
	Recommended  = Phrase{"Recommended: %s", "建议：%s"}
	AskDecision  = Phrase{"Send your answer as your next message: %s", "请在下一条消息中回答：%s"}
	TryEach      = Phrase{"Try each requirement, and say whether it is met.", "请逐项试用，并确认需求是否满足。"}
	Passed       = Phrase{"You accepted %s, and that is recorded.", "你已验收 %s，结果已记录。"}
	SomePassed   = Phrase{"Passed: %s of %s. Still to try: %s", "已通过 %s 项，共 %s 项。待验收：%s"}
	AllPassed    = Phrase{"You have passed every requirement of phase %s.", "阶段 %s 的所有需求均已通过验收。"}
	AskWhatFails = Phrase{"What is wrong with %s? Send it as your next message.", "%s 有什么问题？请在下一条消息中说明。"}
)

// Of what needs the user's word.
var (
	Held          = Phrase{"%s waits for your approval: %s\nChange %s", "%s 等待你批准：%s\n变更 %s"}
	Asks          = Phrase{"%s asks: %s", "%s 提问：%s"}
	InRequest     = Phrase{"%s waits in a request. Review and merge it there: %s", "%s 正在合并请求中等待，请前往审查并合并：%s"}
	ReadFirst     = Phrase{"You had not been sent the latest card of %s, so nothing was done. Read it, and send your text again.", "你此前未收到 %s 的最新卡片，因此未执行任何操作。请阅读后重新发送。"}
	Blocked       = Phrase{"%s is blocked. /log %[1]s shows its attempts.", "%s 已受阻，可用 /log %[1]s 查看各次尝试。"}
	AskAnswer     = Phrase{"Send your answer for %s as your next message.", "请在下一条消息中回复 %s。"}
	AskWhy        = Phrase{"Why does %s go back? Send the reason as your next message.", "为什么退回 %s？请在下一条消息中说明。"}
	Proposed      = Phrase{"These tasks wait for approval. Read the verify: lines, which are commands that will be run.", "以下任务等待批准。请阅读 verify: 行，它们是将被执行的命令。"}
	NoneProposed  = Phrase{"No task is proposed.", "没有待批准的任务。"}
	NothingWaits  = Phrase{"%s does not wait for approval.", "%s 无需批准。"}
	ConfirmRemove = Phrase{"Remove phase %s (%s)? Its tasks go to the archive with it: %s", "要移除阶段 %s（%s）吗？其任务将一并归档：%s"}
	Kept          = Phrase{"Phase %s stays.", "已保留阶段 %s。"}
	Stale         = Phrase{"That card is stale: what it showed has changed. Nothing was done.", "该卡片已过期：其内容已有变化，未执行任何操作。"}
	Used          = Phrase{"That button has been used already.", "该按钮已使用过。"}
	NotYours      = Phrase{"That button is not yours, or has expired.", "该按钮不属于你，或已失效。"}
)

// Of a pause and its handoff.
var (
	Pausing      = Phrase{"The run stops once the tasks at work have ended. /resume-work goes on with it.", "进行中的任务结束后即暂停，可用 /resume-work 继续。"}
	NoHandoff    = Phrase{"Work is paused, but the handoff could not be saved. The bridge's log has the reason.", "工作已暂停，但交接记录未能保存，原因见桥接服务的日志。"}
	HandoffBy    = Phrase{"Handoff from %s, %s", "交接记录：%s，%s"}
	HandoffPhase = Phrase{"Phase %s", "阶段 %s"}
	HandoffOnly  = Phrase{"Only phase %s is resumed, as that was what ran.", "暂停时只在执行阶段 %s，恢复后也只执行该阶段。"}
	HandoffNote  = Phrase{"Note:", "备注："}
	TasksAtWork  = Phrase{"At work (%s):", "进行中（%s）："}
	TasksLeft    = Phrase{"Left to do (%s):", "待完成（%s）："}
	TasksDone    = Phrase{"Done (%s):", "已完成（%s）："}
	Resuming     = Phrase{"This is where work was paused.", "以下是暂停时的情况。"}
	Unchanged    = Phrase{"No task has moved since.", "此后各任务状态没有变化。"}
	ChangedSince = Phrase{"Since then: %s", "此后的变化：%s"}
	AndMore      = Phrase{"and %s more", "另有 %s 项"}
	GoesOn       = Phrase{"The run had not stopped yet, and goes on.", "运行尚未停止，将继续进行。"}
)

// Of the ranked view.
var (
	ReportSince   = Phrase{"Branch %s, since %s", "分支 %s，自 %s 起"}
	AfterRun      = Phrase{"After this run", "本次运行之后"}
	Counts        = Phrase{"Needs you: %s · to read: %s · other landings: %s", "需要你处理：%s · 值得一看：%s · 其他合入：%s"}
	NeedsHeading  = Phrase{"Needs you (%s):", "需要你处理（%s）："}
	ToReadHeading = Phrase{"Landed, and to be read, worst first (%s):", "已合入且值得一看，风险高的在前（%s）："}
	CleanHeading  = Phrase{"Landed, proved and clean (%s):", "已合入，已证明且无疑点（%s）："}
	PlainHeading  = Phrase{"Landed, not all proved, with no other reason for a look (%s):", "已合入，并非全部经过证明，但无其他疑点（%s）："}
	FailedHeading = Phrase{"Failed attempts (%s):", "失败的尝试（%s）："}
	PhasesHeading = Phrase{"Phases (%s):", "阶段（%s）："}
	Cost          = Phrase{"Cost: %s. ", "花费：%s。"}
	AgentCalls    = Phrase{"Agent calls: %s. Tokens: %s.", "智能体调用：%s 次。令牌：%s。"}
	Schedule      = Phrase{"Schedule: %s", "定时运行：%s"}
	Overdue       = Phrase{"A scheduled run is overdue.", "定时运行已逾期。"}
)

// Of settings.
var (
	ChooseSetting   = Phrase{"Choose a setting of the project, or send /settings KEY VALUE.", "请选择项目的设置项，或发送 /settings KEY VALUE。"}
	NoSetting       = Phrase{"Chat cannot set %s. It can set %s. Other keys need a terminal.", "无法在聊天中设置 %s。可设置的有：%s。其他设置需要在终端中修改。"}
	BadValue        = Phrase{"%s cannot be %s. Choose a value such as: %s", "%s 不能设为 %s。可选的值如：%s"}
	OnlyStricter    = Phrase{"%s stays %s, since chat can only make it stricter. This needs a terminal: kelix config set %[1]s %[3]s", "%s 仍为 %s，因为在聊天中只能调得更严格。请在终端中运行：kelix config set %[1]s %[3]s"}
	GuardNote       = Phrase{"Chat can only make this stricter. To go back needs a terminal.", "在聊天中只能调得更严格，改回需要使用终端。"}
	SettingSet      = Phrase{"%s is now %s, for all of the project's users. It was %s.", "%s 已设为 %s，对此项目的所有用户生效。原值为 %s。"}
	AboutProfile    = Phrase{"which agents and models are used", "使用哪些智能体和模型"}
	AboutPlan       = Phrase{"whether a run calls the planner by itself", "运行时是否自动调用规划者"}
	AboutAcceptance = Phrase{"whether an agent writes each requirement's tests first", "是否先由智能体为每项需求编写测试"}
	AboutWorkers    = Phrase{"how many tasks run at once", "同时运行的任务数"}
	AboutReview     = Phrase{"review: none, by an agent for each phase or task, or by you too (owner)", "审查：不审查（none）、智能体按阶段（phase）或任务（task）审查，或再由你批准（owner）"}
	AboutProof      = Phrase{"whether tests must prove a change (require), or that is only measured (report)", "变更是否必须由测试证明（require），或仅作衡量（report）"}
	AboutAutonomy   = Phrase{"whether the planner's tasks wait for approval (normal) or not (high)", "规划者的任务需要批准（normal）还是直接运行（high）"}
	AboutBudget     = Phrase{"the most that a day may cost, in dollars", "每天的花费上限（美元）"}
	Preferences     = Phrase{"Language: English", "语言：中文"}
	ChooseProfile   = Phrase{"Choose a profile.", "请选择配置方案。"}
	NoProfiles      = Phrase{"This project's config defines no profile.", "此项目的配置中没有定义配置方案。"}
	NoProfile       = Phrase{"There is no profile %s. The profiles are: %s", "没有配置方案 %s。现有方案：%s"}
	Help            = Phrase{"/NAME, /kelix:NAME and /gsd:NAME are the same. A phase goes by its ID or its number.", "/NAME、/kelix:NAME 和 /gsd:NAME 等效。阶段可用 ID 或编号指定。"}
	Version         = Phrase{"This is kelix %s. To upgrade, the bridge's owner installs a newer binary and restarts the bridge. Runs go on meanwhile.", "当前版本为 kelix %s。如需升级，请管理员安装新版程序并重启桥接服务，运行中的命令不受影响。"}
	Community       = Phrase{"The community is at %s", "社区地址：%s"}
	NoCommunity     = Phrase{"No community link is set.", "尚未设置社区链接。"}
)

// The labels of buttons.
var (
	Approve     = Phrase{"Approve", "批准"}
	ApproveOne  = Phrase{"Approve %s", "批准 %s"}
	ApproveAll  = Phrase{"Approve all", "全部批准"}
	Reject      = Phrase{"Reject", "退回"}
	Answer      = Phrase{"Answer", "回复"}
	Other       = Phrase{"Something else", "其他"}
	Pass        = Phrase{"Pass %s", "通过 %s"}
	Fail        = Phrase{"Fail %s", "不通过 %s"}
	Create      = Phrase{"Create %s", "创建 %s"}
	Remove      = Phrase{"Remove", "移除"}
	Keep        = Phrase{"Keep", "保留"}
	Run         = Phrase{"Run", "运行"}
	Open        = Phrase{"Open %s", "查看 %s"}
	DiffOf      = Phrase{"Diff of %s", "%s 的改动"}
	WholeConfig = Phrase{"Whole config", "完整配置"}
	More        = Phrase{"Show more", "显示更多"}
)
